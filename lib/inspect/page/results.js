// What came of the run: problems, races, outputs and counters.

function problemsSection(report) {
    if (!report.problems.length)
        return null;
    const more = report.problem_count - report.problems.length;
    return section("problems", "What to fix", null,
        report.problems.map(text => text.split(/(?<=^.*)\n/)).map(([first, rest]) =>
            html("pre", {class: "problem"}, html("b", {}, first), "\n", rest)),
        more > 0 && html("p", {class: "soft"}, `And ${number(more)} more.`));
}

function raceSide(side) {
    return html("div", {class: "side"}, html("div", {},
        html("b", {}, `${side.thread} ${side.writes ? "writes" : "reads"}`),
        html("div", {class: "soft"}, place(side)), html("pre", {}, side.source.trim())));
}

function raceBarrier(barrier, otherwise) {
    return html("div", {class: "barrier"}, barrier
        ? [html("code", {}, barrier.source), " ", html("span", {class: "soft"}, place(barrier))]
        : otherwise);
}

function racesSection(report) {
    if (!report.races.length)
        return null;
    return section("races", "Races",
        "Time runs down the page. Between two barriers, threads may run in any order.",
        report.races.map(race => html("figure", {class: "race"},
            html("h3", {}, `One thread ${race.message}`),
            raceBarrier(race.before, `${race.kernel} starts`),
            html("div", {class: "sides"}, raceSide(race.sides[0]),
                 html("div", {class: "clash"}, "\u2190 either may be first \u2192"),
                 raceSide(race.sides[1])),
            raceBarrier(race.after, `${race.kernel} ends`),
            race.across_blocks && html("p", {class: "soft"},
                "The threads are in different blocks, and __syncthreads orders only one block."))));
}

// In the order of the digits in an output's cells.
const STATUSES = [["right", "right"], ["wrong", "wrong"], ["unwritten", "never written"],
                  ["ignored", "not compared"]];

const hasFaults = output => output.counts[1] + output.counts[2] > 0;

const mapCellSize = ({columns, rows, image}) => cellSize(columns, rows, image ? 370 : 720, 340);

function outputMap(output) {
    const {columns, rows, cells, step, width, values} = output;
    const colours = STATUSES.map(([name]) => themeColour(name));
    const describe = (x, y) => {
        const status = STATUSES[cells[y * columns + x]];
        if (!status)
            return null;
        const index = (y * width + x) * step;
        const element = output.name + subscripts(index, output.extents);
        if (step > 1)
            return `near ${element}: ${status === STATUSES[0] ? "" : "some are "}${status[1]}`;
        const [expected, got] = values[index] ?? [];
        return `${element}: ${status[1]}` + (got ? `, got ${got}` : "") +
               (expected ? `, expected ${expected}` : "");
    };
    return cellGrid({
        columns, rows, describe, size: mapCellSize(output),
        colourAt: (x, y) => colours[cells[y * columns + x]],
        prompt: step > 1 ? `A cell shows the worst of ${step} \u00d7 ${step} elements.`
                         : "Point at an element to see its value.",
    });
}

function picture(output, encoded, caption) {
    const {image, columns, rows} = output;
    const canvas = html("canvas", {
        width: image.width, height: image.height, role: "img", "aria-label": caption,
        style: `width: ${columns * mapCellSize(output)}px`,
    });
    const bytes = atob(encoded);
    const pixels = new ImageData(image.width, image.height);
    pixels.data.forEach((_, i) => pixels.data[i] = i % 4 === 3 ? 255
        : bytes.charCodeAt((i >> 2) * image.channels + i % 4 % image.channels));
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    return html("figure", {class: "picture"}, canvas, html("figcaption", {class: "soft"}, caption));
}

function outputsSection(report) {
    if (!report.outputs.length)
        return null;
    return section("outputs", "Outputs", null, report.outputs.map(output => [
        html("div", {class: "row"},
            html("code", {}, html("b", {}, output.name), output.extents.map(n => `[${n}]`)),
            STATUSES.map(([name, label], i) => output.counts[i] > 0 &&
                         key(`var(--${name})`, `${number(output.counts[i])} ${label}`))),
        html("div", {class: "gallery"},
            output.image && [picture(output, output.image.got, "Yours"),
                             picture(output, output.image.expected, "Expected")],
            (hasFaults(output) || output.counts[0] <= 1024) &&
                html("figure", {class: "map"}, outputMap(output))),
    ]));
}

function meter(value, reference, limit, mood) {
    const full = Math.max(value, reference ?? 0, limit ?? 0) || 1;
    const share = part => `${100 * part / full}%`;
    return html("div", {class: "meter", "aria-hidden": "true"},
        html("div", {class: mood, style: `width: ${share(value)}`}),
        reference !== undefined &&
            html("div", {class: "reference", style: `width: ${share(reference)}`}),
        limit !== undefined && html("span", {style: `left: ${share(limit)}`}));
}

function figuresTable(title, figures) {
    if (!figures.length)
        return null;
    const hasLimits = figures.some(figure => "limit" in figure);
    const hasReference = figures.some(figure => "reference" in figure);
    const cell = (tag, text, mood = "") => html(tag, {class: "number " + mood}, text);
    const severalCases = figures.some(figure => figure.case !== figures[0].case);
    const rows = figures.map(figure => {
        const {what, value, reference, limit, is_upper_limit, is_met} = figure;
        const mood = !hasLimits ? "" : is_met ? "good" : "bad";
        return html("tr", {}, html("td", {}, what, severalCases && html("div", {class: "soft"}, figure.case)),
            cell("td", number(value) + (!hasLimits ? "" : is_met ? " \u2713" : " \u2717"), mood),
            hasLimits && cell("td", `${is_upper_limit ? "\u2264" : "\u2265"} ${number(limit)}`),
            hasReference && cell("td", reference === undefined ? "" : number(reference), "soft"),
            (hasLimits || hasReference) && html("td", {}, meter(value, reference, limit, mood)));
    });
    return html("div", {class: "scrolls"}, html("table", {class: "figures"},
        html("tr", {}, html("th", {}, title), cell("th", "yours"),
             hasLimits && cell("th", "budget"), hasReference && cell("th", "reference")),
        rows));
}

function countersSection(report) {
    const tables = [figuresTable("what the exercise asks", report.budgets),
                    figuresTable(report.case ? `case ${report.case}` : "all kernels", report.totals)];
    return tables.some(Boolean) && section("counters", "Counters",
        "Exact counts of what the PTX did, the same on every machine. They are not times.",
        html("div", {class: "gallery"}, tables));
}
