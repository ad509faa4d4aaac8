// A kernel's source, with the cost of each line, beside its PTX.

const ratio = (total, count) => count ? (total / count).toFixed(1) : "";
const tally = count => count ? number(count) : "";

// In global memory, a sector lost to alignment here and there is not worth a learner's time.
const isWasteful = (space, {cost, ideal, requests = 1}) =>
    cost > (space === "global" ? 1.5 * ideal + requests : ideal);

// Heading, explanation, a line's figure, and whether that figure is wasteful.
const COST_COLUMNS = [
    ["active lanes", "Of a warp's 32, on average", line => ratio(line.threads, line.warps)],
    ["diverged", "Branches on which a warp's lanes parted", line => tally(line.divergent)],
    ["sectors/ request", "32-byte pieces of global memory moved for one warp's access",
     line => ratio(line.global.cost, line.global.requests),
     line => isWasteful("global", line.global)],
    ["bank conflicts", "Passes through shared memory beyond the fewest possible",
     line => line.shared.requests ? number(line.shared.cost - line.shared.ideal) : "",
     line => isWasteful("shared", line.shared)],
    ["constant passes", "Different addresses in one warp's read of constant memory",
     line => ratio(line.constant.cost, line.constant.requests),
     line => isWasteful("constant", line.constant)],
    ["local bytes", "Bytes moved to and from the threads' stacks", line => tally(line.local.bytes)],
    ["atomics", "By threads", line => tally(line.atomics)],
];

function choosableRow(attributes, choose, ...cells) {
    const keydown = event => event.key === "Enter" && choose();
    return html("tr", {...attributes, tabindex: 0, click: choose, keydown}, cells);
}

function sourcePane(kernel, faults, choose) {
    const executed = kernel.lines.filter(line => line.warps);
    const columns = COST_COLUMNS.filter(([, , figure]) => executed.some(figure));
    const most = Math.max(...executed.map(line => line.warps));
    const severalFiles = kernel.lines.some(line => line.file !== kernel.lines[0].file);
    const rows = kernel.lines.map((line, i) => {
        const before = kernel.lines[i - 1];
        const gap = before?.file !== line.file ? severalFiles && line.file
                                               : before.line + 1 < line.line && "\u22ef";
        const cells = [
            html("td", {class: "number heat", style: `--share: ${100 * (line.warps ?? 0) / most}%`},
                 tally(line.warps)),
            columns.map(([, , figure, isBad]) => line.warps
                ? html("td", {class: isBad?.(line) ? "number bad" : "number"}, figure(line))
                : html("td", {})),
            html("td", {class: "number soft"}, line.line || ""),
            html("td", {class: line.warps ? null : "soft"}, line.source),
        ];
        const attributes = {"data-line": i, class: faults.has(place(line)) ? "fault" : null};
        return [gap && html("tr", {}, html("td", {colspan: columns.length + 2}),
                            html("td", {class: "soft"}, gap)),
                line.warps ? choosableRow(attributes, () => choose(i), cells)
                           : html("tr", attributes, cells)];
    });
    return html("div", {class: "pane source"}, html("table", {},
        html("tr", {}, html("th", {class: "number", style: "white-space: normal"},
                            "warp instructions"),
             columns.map(([heading, title]) => html("th", {style: "text-align: right", title}, heading)),
             html("th", {class: "number"}, "line"), html("th", {}, severalFiles ? "" : kernel.lines[0]?.file)),
        rows));
}

function ptxPane(kernel, choose) {
    const rows = kernel.ptx.map(({text, line, warps, label, is_asm}) => [
        label && html("tr", {}, html("td", {}), html("td", {class: "soft"}, label + ":")),
        choosableRow({"data-line": line}, () => choose(line),
                     html("td", {class: "number soft"}, tally(warps)),
                     html("td", {class: is_asm ? "asm" : warps ? null : "soft"}, text)),
    ]);
    const more = kernel.instruction_count - kernel.ptx.length;
    return html("div", {class: "pane ptx"}, html("table", {},
        html("tr", {}, html("th", {class: "number"}, "warps"), html("th", {}, "PTX")), rows,
        more > 0 && html("tr", {}, html("td", {}),
                         html("td", {class: "soft"}, `${number(more)} more instructions`))));
}

function kernelFacts(kernel) {
    return [
        `${counted(kernel.launches, "launch", "launches")}${kernel.launches > 1 ? " of up to" : " of"} ` +
            `${counted(kernel.blocks, "block")} \u00d7 ${counted(kernel.block_threads, "thread")}`,
        kernel.registers && counted(kernel.registers, "register"),
        kernel.shared_bytes && `${counted(kernel.shared_bytes, "byte")} of shared memory`,
        kernel.stack_bytes && `${counted(kernel.stack_bytes, "byte")} of stack`,
        kernel.spill_bytes && `${counted(kernel.spill_bytes, "byte")} spilled`,
    ].filter(Boolean).join(" \u00b7 ");
}

// Returns the view, and a function that marks a line of it. onChoice hears of the reader's choices.
function codeView(kernel, faults, onChoice) {
    const choose = line => (mark(line), onChoice(line));
    const panes = [sourcePane(kernel, faults, choose), ptxPane(kernel, choose)];
    function mark(line) {
        for (const pane of panes) {
            for (const row of pane.querySelectorAll("[data-line]"))
                row.classList.toggle("chosen", row.dataset.line === String(line));
            const top = pane.querySelector(".chosen")?.offsetTop;
            if (top < pane.scrollTop + 40 || top > pane.scrollTop + pane.clientHeight - 40)
                pane.scrollTop = top - pane.clientHeight / 3;
        }
    }
    return [[html("p", {class: "soft"}, kernelFacts(kernel)), html("div", {class: "panes"}, panes)],
            mark];
}
