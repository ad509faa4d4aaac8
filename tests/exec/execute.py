"""execute.py NOTEBOOK REFERENCES: runs it, then with answers, and prints what is under its cells.
execute.py SCRIPT: runs the script as a cell, with the argument "stray".
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

path = Path(sys.argv[1])
labels = {}
if path.suffix == ".py":
    # Another thread of the kernel forwards stderr, so the cell lingers for it.
    cell = path.read_text() + "import time; time.sleep(2)"
    sources = ["import sys; sys.argv[1:] = ['stray']", cell]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
else:
    notebook = nbformat.read(path, as_version=4)
    solution = Path(sys.argv[2], "vector_add", "solution.cu").read_text()
    for label, text in (("mistaken ", solution.replace("< n", "<= n")), ("answered ", solution)):
        notebook.cells.append(new_code_cell("%%exercise vector_add\n" + text))
        labels[notebook.cells[-1].id] = label

NotebookClient(notebook, timeout=900, kernel_name="python3").execute()
for cell in notebook.cells:
    outputs = cell.get("outputs", [])
    text = "".join(each.get("text") or each.data["text/html"][:300] + "\n" for each in outputs)
    for line in text.splitlines():
        print(labels.get(cell.id, "") + line)

notebook.cells = [
    cell
    for cell in notebook.cells
    if not cell.source.startswith("%%exercise vector_add") or labels.get(cell.id) == "answered "
]
nbformat.write(notebook, "answered.ipynb")
