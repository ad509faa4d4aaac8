// Steps through the recorded accesses of one line to one array, a warp at a time.

const UNITS = {global: ["sector"], shared: ["wavefront"], constant: ["pass", "passes"]};

// The array as a grid. A large one is seen through a window that holds this warp's first element.
function arrayView(group, sample) {
    const {element_size, extents} = group;
    const count = product(extents);
    const width = extents.length > 1 ? extents.at(-1) * (extents.at(-1) <= 4 ? extents.at(-2) : 1)
        : Math.min(count, group.space === "shared" || count <= 512 ? 32 : count <= 4096 ? 64 : 128);
    const height = Math.ceil(count / width);

    const touched = new Map();
    for (const other of [...group.samples, sample]) {
        for (const entry of activeLanes(other)) {
            for (const i of range(Math.ceil(other.size / element_size))) {
                const index = Math.floor(entry.offset / element_size) + i;
                const earlier = touched.get(index);
                const threads = earlier?.sample === other ? earlier.threads : new Set();
                touched.set(index, {sample: other, lane: entry.lane, threads: threads.add(entry.thread)});
            }
        }
    }
    const [columns, rows] = [Math.min(width, 224), Math.min(height, 72)];
    const first = Math.floor(activeLanes(sample)[0].offset / element_size);
    const start = (at, span, whole) => Math.min(at - at % Math.ceil(span / 2), whole - span);
    const [left, top] = [start(first % width, columns, width),
                         start(Math.floor(first / width), rows, height)];
    const indexAt = (x, y) => (top + y) * width + left + x;
    const [seen, well] = [themeColour("seen"), themeColour("well")];
    const part = columns < width || rows < height
        ? `from ${elementName(group, indexAt(0, 0) * element_size)}, ` : "";

    return cellGrid({
        columns, rows, size: cellSize(columns, rows, 900, 290),
        prompt: `${group.name}${extents.map(n => `[${n}]`).join("")}, ${part}` +
                `${number(columns)} to a row. Point at an element to see its thread.`,
        colourAt(x, y) {
            const touch = touched.get(indexAt(x, y));
            if (indexAt(x, y) >= count)
                return null;
            return !touch ? well : touch.sample === sample ? laneColour(touch.lane) : seen;
        },
        describe(x, y) {
            const touch = touched.get(indexAt(x, y));
            const threads = [...touch?.threads ?? []];
            const who = threads.length > 4 ? `${threads.length} threads, from ${threads[0]},`
                                           : "thread " + threads.join(", ");
            return indexAt(x, y) >= count ? null : elementName(group, indexAt(x, y) * element_size) +
                (touch ? `: ${who} of block ${touch.sample.block}` : "");
        },
    });
}

function sampleView(kernel, group, sample) {
    const lanes = activeLanes(sample);
    const launch = kernel.launches > 1 ? `Launch ${sample.launch}, block` : "Block";
    const advice = sample.cost > sample.ideal ? `, where ${number(sample.ideal)} could do`
                                              : ", the fewest possible";
    return [
        html("p", {class: "verdict"},
            `${launch} ${sample.block}, warp ${sample.warp}: ${counted(lanes.length, "lane")} ` +
                `\u00d7 ${counted(sample.size, "byte")} took `,
            html("b", {class: isWasteful(group.space, sample) ? "bad"
                              : sample.cost === sample.ideal ? "good" : null},
                 counted(sample.cost, ...UNITS[group.space])),
            advice + "."),
        html("div", {class: "scrolls"}, warpDrawing(group, sample)),
        html("div", {class: "row soft"},
            key(`linear-gradient(90deg, ${[0, 12, 24].map(laneColour)})`, "this access"),
            group.samples.length > 1 && key("var(--seen)", "the other recorded accesses")),
        arrayView(group, sample),
    ];
}

function stepper(kernel, group) {
    const {samples} = group;
    const waste = sample => sample.cost - sample.ideal;
    const worst = samples.reduce((best, sample, i) => waste(sample) > waste(samples[best]) ? i : best, 0);
    const view = html("div", {});
    const position = html("span", {class: "soft position"});
    const slider = html("input", {type: "range", min: 0, max: samples.length - 1,
                                  "aria-label": "Access", input: () => show(slider.valueAsNumber)});
    function show(index) {
        slider.value = index = (index + samples.length) % samples.length;
        position.textContent = `${index + 1} of ${samples.length}` +
            (group.requests > samples.length ? ` recorded; ${number(group.requests)} were made` : "");
        refill(view, sampleView(kernel, group, samples[index]));
    }
    const step = (label, by) => html("button", {click: () => show(slider.valueAsNumber + by)}, label);
    show(isWasteful(group.space, group) ? worst : 0);
    return [
        html("pre", {class: "quoted"}, kernel.lines[group.line]?.source.trim()),
        html("div", {class: "row stepper"}, step("Previous", -1), step("Next", 1),
             worst > 0 && html("button", {click: () => show(worst)}, "Costliest"), slider, position),
        view,
    ];
}

// Returns the view, and a function that turns to a line's accesses.
function memoryView(kernel, onChoice) {
    const groups = kernel.accesses;
    if (!groups.length)
        return [html("p", {class: "soft"}, "It used no global, shared or constant memory."), () => {}];
    const stage = html("div", {});
    const buttons = groups.map(group => html("button", {click: () => (show(group), onChoice(group.line))},
        html("span", {class: "soft"}, `line ${kernel.lines[group.line]?.line || "?"} `),
        `${group.verb} `, html("b", {}, group.name),
        html("small", {class: isWasteful(group.space, group) ? "bad" : "soft"},
             `${group.space} \u00b7 ` +
                 `${counted(Math.round(10 * group.cost / group.requests) / 10, ...UNITS[group.space])} each`)));
    function show(group) {
        buttons.forEach((button, i) => button.setAttribute("aria-pressed", groups[i] === group));
        refill(stage, stepper(kernel, group));
    }
    function turnTo(line) {
        const onLine = groups.filter(group => line === undefined || group.line === line);
        const waste = group => group.cost - group.ideal;
        const worst = onLine.reduce((a, b) => waste(b) > waste(a) ? b : a, onLine[0]);
        if (worst)
            show(worst);
        return worst?.line;
    }
    return [html("div", {class: "explorer"}, html("div", {class: "choices"}, buttons), stage), turnTo];
}
