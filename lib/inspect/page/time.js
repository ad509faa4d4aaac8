// Modelled time: why each kernel takes as long as it does, a roofline, and a timeline of streams.

const significant = value => Number(value.toPrecision(3)).toLocaleString("en", {maximumFractionDigits: 6});
const duration = ns => ns >= 1e9 ? `${significant(ns / 1e9)} s`
                     : ns >= 1e6 ? `${significant(ns / 1e6)} ms` : `${significant(ns / 1e3)} \u00b5s`;
const percent = share => `${Math.round(100 * share)}%`;
const meterOfShare = share => html("div", {class: "meter accent"}, html("div", {style: `width: ${100 * share}%`}));

function kernelTime(kernel) {
    const {time} = kernel;
    const fact = (name, text) => html("tr", {}, html("th", {}, name), html("td", {}, text));
    const busiest = time.loads.filter(load => load.share >= 0.1).sort((a, b) => b.share - a.share);
    return [
        html("table", {class: "facts"},
             fact("Time", [html("b", {}, duration(time.ns)), kernel.launches > 1 &&
                           ` in ${number(kernel.launches)} launches, ${duration(time.ns / kernel.launches)} each`]),
             fact("Bound by", time.bound), fact("Occupancy", time.occupancy), fact("Rates", time.rates)),
        html("h3", {}, "How much of that time each part is busy"),
        html("table", {class: "figures loads"}, busiest.slice(0, 5).map(load => html("tr", {},
            html("td", {}, load.name), html("td", {class: "number"}, percent(load.share)),
            html("td", {}, meterOfShare(load.share))))),
        time.lines.length > 0 && html("h3", {}, "The lines that cost most"),
        time.lines.map(line => html("div", {class: "costly"},
            html("b", {class: "number"}, percent(line.share)),
            html("div", {}, html("code", {}, line.source.trim()),
                 html("div", {class: "soft"}, `${place(line)}: ${line.why}`)))),
    ];
}

// Both axes are logarithmic. A kernel that needs no DRAM stands at the right edge.
function roofline(kernels, chosen, choose) {
    const [width, height, left, right, top, bottom] = [520, 340, 52, 24, 14, 42];
    const placed = kernels.filter(kernel => kernel.time.roofline.flops > 0);
    if (!placed.length)
        return html("p", {class: "soft"}, "No kernel does floating-point arithmetic, so there is no roofline.");
    const points = placed.map(kernel => kernel.time.roofline);
    const peakBytes = points[0].peak_bytes;
    const roofs = new Map(points.map(point => [point.pipe, point.peak_flops]));
    const decade = (values, round, pick) => round(Math.log10(pick(...values)));
    const intensities = points.filter(point => point.bytes).map(point => point.flops / point.bytes);
    const xs = [decade([0.1, ...intensities], Math.floor, Math.min),
                decade([1000, ...intensities], Math.ceil, Math.max)];
    const ys = [decade([peakBytes * 10 ** xs[0], ...points.map(point => point.flops)], Math.floor, Math.min),
                decade([...roofs.values()].map(peak => 1.5 * peak), Math.ceil, Math.max)];
    const x = value => left + (Math.log10(value) - xs[0]) / (xs[1] - xs[0]) * (width - left - right);
    const y = value => height - bottom - (Math.log10(value) - ys[0]) / (ys[1] - ys[0]) * (height - top - bottom);
    const powers = ([low, high]) => range(high - low + 1).map(i => 10 ** (low + i));
    const rule = (x1, y1, x2, y2) => svg("line", {x1, y1, x2, y2, class: "rule"});
    const label = (x, y, anchor, text) => svg("text", {x, y, "text-anchor": anchor}, text);
    const short = value => value >= 1000 ? `${significant(value / 1000)}T` : `${significant(value)}G`;
    return svg("svg", {class: "plot roofline", viewBox: `0 0 ${width} ${height}`, role: "img",
                       "aria-label": "Roofline"},
        powers(xs).map(value => [rule(x(value), top, x(value), height - bottom),
                                 label(x(value), height - bottom + 12, "middle", significant(value))]),
        powers(ys).map(value => [rule(left, y(value), width - right, y(value)),
                                 label(left - 6, y(value), "end", short(value))]),
        label((left + width) / 2, height - 10, "middle", "operations for each byte of DRAM"),
        label(left + 6, top + 10, "start", "FLOP/s"),
        [...roofs].map(([pipe, peak]) => [
            svg("polyline", {class: "roof", points: [[10 ** xs[0], peakBytes * 10 ** xs[0]], [peak / peakBytes, peak],
                                                     [10 ** xs[1], peak]].map(([a, b]) => [x(a), y(b)]).join(" ")}),
            label(width - right - 4, y(peak) - 9, "end", `${pipe} peak`)]),
        placed.map((kernel, i) => {
            const {flops, bytes} = points[i];
            const [cx, cy] = [x(bytes ? flops / bytes : 10 ** xs[1]), y(flops)];
            const toLeft = cx > width / 2;
            return [svg("circle", {cx, cy, r: 6, class: kernel === chosen ? "chosen" : null,
                                   click: () => choose(kernel)}, svg("title", {}, kernel.name)),
                    kernel === chosen && label(cx + (toLeft ? -11 : 11), cy, toLeft ? "end" : "start",
                                               kernel.name.slice(0, 30) + (bytes ? "" : " (no DRAM)"))];
        }));
}

const BAR_COLOURS = {"kernel": "var(--accent)", "to the GPU": "var(--good)", "to the host": "var(--warn)",
                     "within the GPU": "var(--seen)"};

// The host's long silences are cut out, or they would leave no room for the work.
function withoutSilences(bars) {
    const longest = Math.max(...bars.map(bar => bar.end - bar.start));
    const cuts = [];
    let [busyUntil, removed] = [bars[0].start, bars[0].start];
    const shown = bars.map(bar => {
        const silence = bar.start - busyUntil;
        if (silence > 2 * longest) {
            cuts.push({at: busyUntil - removed + longest / 10, silence});
            removed += silence - longest / 5;
        }
        busyUntil = Math.max(busyUntil, bar.end);
        return {...bar, from: bar.start - removed};
    });
    return {shown, cuts, span: busyUntil - removed};
}

function timeline({bars, count}) {
    const [width, left, row] = [1180, 90, 28];
    const streams = [...new Set(bars.map(bar => bar.stream))];
    const {shown, cuts, span} = withoutSilences([...bars].sort((a, b) => a.start - b.start));
    const x = ns => left + ns / span * (width - left - 4);
    const height = streams.length * row;
    const whole = Math.max(...bars.map(bar => bar.end)) - shown[0].start;
    const prompt = `${duration(whole)} from the first to the last` +
                   (count > bars.length ? `, of the first ${number(bars.length)} of ${number(count)}` : "");
    const readout = html("p", {class: "readout"}, prompt);
    const tell = text => ({mouseenter: () => readout.textContent = text,
                           mouseleave: () => readout.textContent = prompt});
    const drawBar = bar => {
        const [size, y] = [x(bar.end - bar.start) - left, streams.indexOf(bar.stream) * row];
        const text = `${bar.name}: ${duration(bar.end - bar.start)}`;
        return [svg("rect", {x: x(bar.from), y: y + 3, width: Math.max(1, size - 0.5), height: row - 6, rx: 2,
                             fill: BAR_COLOURS[bar.kind], ...tell(`${text} ${bar.at}`)}),
                bar.kind === "kernel" && size > 7 * bar.name.length + 10 &&
                    svg("text", {x: x(bar.from) + 5, y: y + row / 2, class: "on"}, bar.name)];
    };
    return [
        html("h3", {}, "Streams"),
        html("div", {class: "row soft"}, Object.entries(BAR_COLOURS)
            .filter(([kind]) => bars.some(bar => bar.kind === kind)).map(([kind, colour]) => key(colour, kind)),
            cuts.length > 0 && "\u2506 a long wait for the host, cut short"),
        html("div", {class: "scrolls"}, svg("svg", {class: "plot timeline", viewBox: `0 0 ${width} ${height}`,
                                                    role: "img", "aria-label": "Timeline of streams"},
            streams.map((stream, i) => [
                svg("rect", {x: left, y: i * row + 3, width: width - left, height: row - 6, class: "empty"}),
                svg("text", {x: 0, y: (i + 0.5) * row},
                    stream ? `stream ${streams.filter(Boolean).indexOf(stream) + 1}` : "default")]),
            shown.map(drawBar),
            cuts.map(cut => svg("line", {x1: x(cut.at), x2: x(cut.at), y1: 0, y2: height, class: "cut",
                                         ...tell(`${duration(cut.silence)} with nothing on the GPU`)})))),
        readout,
    ];
}

function timeSection(report) {
    const kernels = report.kernels.filter(kernel => kernel.time).sort((a, b) => b.time.ns - a.time.ns);
    const bars = report.timeline?.bars ?? [];
    if (report.is_debug || !(kernels.length || bars.length))
        return null;
    const body = html("div", {});
    const show = chosen => refill(body,
        html("div", {class: "row"}, kernels.map(kernel =>
            html("button", {"aria-pressed": String(kernel === chosen), click: () => show(kernel)},
                 html("code", {}, kernel.name), " ", duration(kernel.time.ns)))),
        html("div", {class: "timing"}, html("div", {}, kernelTime(chosen)), roofline(kernels, chosen, show)));
    if (kernels.length)
        show(kernels[0]);
    return section("time", "Time", report.timeline.caveat, body, bars.length > 0 && timeline(report.timeline));
}
