// Appended to a report by report.sh. It uses the page as a reader would, and then replaces the page
// with a line for each thing that it saw.
const seen = [];
addEventListener("error", event => seen.push(`error: ${event.message}`));

addEventListener("load", () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const note = (name, selector) => all(selector).forEach(node =>
        seen.push(`${name}: ${node.innerText.replace(/\s+/g, " ").trim()}`));
    const pointAt = (canvas, across, down) => {
        const box = canvas.getBoundingClientRect();
        canvas.dispatchEvent(new MouseEvent("mousemove",
            {clientX: box.left + across * box.width, clientY: box.top + down * box.height}));
    };
    const noteAccess = () => {
        const pieces = all(".drawing .piece").length, lanes = all(".drawing [data-lane]").length;
        note(`access with ${lanes} lanes and ${pieces} pieces`, ".verdict");
        all("#memory canvas").forEach(canvas => pointAt(canvas, 0.01, 0.01));
        note("element", "#memory .readout");
    };

    note("header", "header");
    note("problem", ".problem");
    note("race", ".race");
    note("figure", ".figures tr");
    note("outputs", "#outputs .row");
    all(".map canvas").forEach(canvas => pointAt(canvas, 0.999, 0.999));
    note("last output", ".map .readout");
    for (const canvas of all(".picture canvas")) {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        seen.push(`picture: ${new Set(data).size > 8 ? "varied" : "flat"}`);
    }

    const picker = document.querySelector("select");
    for (let kernel = 0; kernel < (picker?.length ?? 1); kernel++) {
        if (picker) {
            picker.selectedIndex = kernel;
            picker.dispatchEvent(new Event("change"));
        }
        for (const choice of all(".choices button")) {
            choice.click();
            note("line", ".source .chosen");
            note("ptx", ".ptx .chosen");
            noteAccess();
            all(".stepper button")[0].click();
            noteAccess();
        }
    }
    seen.push(`images: ${document.images.length}`);
    seen.push(`requests: ${performance.getEntriesByType("resource").length}`);
    seen.push(`too wide: ${document.documentElement.scrollWidth > innerWidth}`);
    document.documentElement.textContent = `\n${seen.join("\n")}\n`;
});
