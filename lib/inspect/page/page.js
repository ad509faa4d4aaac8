// Puts the page together from the data that lib/inspect/report.c wrote into it.

// The memory and code sections show one kernel, and follow each other's choice of line. They open
// at a kernel with a finding, and at the access that wastes most. Returns them, and a function to
// call once they are laid out.
function kernelSections(report) {
    if (!report.kernels.length)
        return [[section("code", "Code", "No kernel ran.")], () => {}];
    const [memory, code] = [html("div", {}), html("div", {})];
    const faults = new Set(report.faults.map(place));
    const isFaulty = kernel => kernel.lines.some(line => line.warps && faults.has(place(line)));
    const pickers = range(2).map(() => html("select",
        {"aria-label": "Kernel", change: event => show(event.target.selectedIndex)},
        report.kernels.map(kernel => html("option", {}, kernel.name))));
    function show(index) {
        const kernel = report.kernels[index];
        const [memoryNodes, turnTo] = memoryView(kernel, line => mark(line));
        const [codeNodes, mark] = codeView(kernel, faults, turnTo);
        refill(memory, memoryNodes);
        refill(code, codeNodes);
        pickers.forEach(picker => picker.selectedIndex = index);
        mark(turnTo());
    }
    const more = report.kernel_count - report.kernels.length;
    const picker = i => html("div", {class: "row"}, "Kernel",
        report.kernels.length > 1 ? pickers[i] : html("code", {}, report.kernels[0].name),
        more > 0 && html("span", {class: "soft"}, `${counted(more, "cheaper kernel")} left out`));
    return [[
        section("memory", "Memory", "Which thread touched which element, one warp's access at a time.",
                picker(0), memory),
        section("code", "Code", "Choose a line to see its PTX, and its accesses above.", picker(1), code),
    ], () => show(Math.max(0, report.kernels.findIndex(isFaulty)))];
}

function showReport(report) {
    const [kernels, open] = kernelSections(report);
    const sections = [
        problemsSection(report), racesSection(report), outputsSection(report),
        timeSection(report), kernels,
        countersSection(report),
        report.printed && section("printed", "Printed", null, html("pre", {}, report.printed)),
    ].flat().filter(Boolean);
    const facts = [report.case && `case ${report.case}`, report.note,
                   report.is_debug && "figures are from the unoptimised (-G) build"];
    document.title = `${report.title}: warpschool report`;
    refill(document.body,
        html("header", {}, html("h1", {}, report.title),
             html("span", {class: `badge ${report.mood}`}, report.state),
             html("span", {class: "soft"}, facts.filter(Boolean).join(" \u00b7 "))),
        html("nav", {}, html("div", {}, sections.map(node =>
            html("a", {href: "#" + node.id}, node.firstChild.textContent)))),
        html("main", {}, sections));
    open();
}

addEventListener("DOMContentLoaded", () => {
    const report = JSON.parse(document.getElementById("data").textContent);
    showReport(report);
    // A canvas does not follow the style sheet.
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => showReport(report));
});
