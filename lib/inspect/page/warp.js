// One warp's access as a drawing: the 32 lanes above, the memory that they reach below.

const LANES = 32, BANKS = 32, SECTOR = 32, WORD = 4;
const WIDTH = 960, SLOT = WIDTH / LANES, LANE_TOP = 16, BOX = 22, MEMORY_TOP = 128;

const laneColour = lane => `hsl(${(215 + lane * 9) % 360} 72% 68%)`;
const slotMiddle = slot => (slot + 0.5) * SLOT;

// The lanes that take part, each with its thread's coordinates and its offset into the array.
function activeLanes(sample) {
    return range(LANES).filter(lane => sample.lanes >>> lane & 1).map((lane, i) => {
        const [width, height, depth] = sample.block_size;
        const n = sample.warp * LANES + lane;
        const [x, y, z] = [n % width, Math.floor(n / width) % height, Math.floor(n / width / height)];
        const thread = depth > 1 ? `(${x},${y},${z})` : height > 1 ? `(${x},${y})` : `${x}`;
        return {lane, thread, offset: sample.offsets?.[i] ?? sample.first + lane * sample.stride};
    });
}

function elementName(group, offset) {
    return group.name + subscripts(Math.floor(offset / group.element_size), group.extents);
}

function laneBox(lane, colour) {
    return [svg("rect", {x: lane * SLOT + 1.5, y: LANE_TOP, width: SLOT - 3, height: BOX, rx: 4,
                         fill: colour, class: colour ? null : "empty"}),
            svg("text", {x: slotMiddle(lane), y: LANE_TOP + BOX / 2, class: colour && "on"}, lane)];
}

// A lane, its thread to memory, and the cells that it reaches there.
function laneShapes(group, {lane, thread, offset}, x, cells) {
    const [from, top] = [slotMiddle(lane), LANE_TOP + BOX];
    const bend = (top + MEMORY_TOP) / 2;
    return svg("g", {"data-lane": lane},
        svg("title", {}, `lane ${lane}, thread ${thread}: ${elementName(group, offset)}`),
        laneBox(lane, laneColour(lane)),
        svg("path", {d: `M${from} ${top}C${from} ${bend} ${x} ${bend} ${x} ${MEMORY_TOP}`,
                     stroke: laneColour(lane)}),
        cells.map(cell => svg("rect", {...cell, fill: laneColour(lane)})));
}

// Global memory moves whole sectors, and constant memory serves one address at a time. Only the
// pieces that are touched are drawn, with a gap where they are not neighbours.
function drawPieces(group, sample, lanes) {
    const unit = group.space === "global" ? SECTOR : sample.size;
    const pieceOf = offset => Math.floor((group.skew + offset) / unit);
    const pieces = [...new Set(lanes.flatMap(({offset}) =>
        [pieceOf(offset), pieceOf(offset + sample.size - 1)]))].sort((a, b) => a - b);
    const width = Math.min(SLOT * 8, WIDTH / pieces.length);
    const left = piece => (WIDTH - width * pieces.length) / 2 + width * pieces.indexOf(piece);
    const isDense = pieces.at(-1) - pieces[0] + 1 === pieces.length;
    const margin = isDense ? 1.5 : Math.min(8, width / 8);
    const scale = (width - 2 * margin) / unit;
    const box = piece => ({x: left(piece) + margin, y: MEMORY_TOP, width: unit * scale, height: 30});
    const labelEvery = Math.ceil(110 / width);

    const shapes = [
        pieces.map(piece => svg("rect", {...box(piece), class: "empty"})),
        lanes.map(entry => {
            const x = box(pieceOf(entry.offset)).x + (group.skew + entry.offset) % unit * scale;
            const length = sample.size * scale;
            return laneShapes(group, entry, x + length / 2,
                [{x, y: MEMORY_TOP, width: length > 6 ? length - 1 : length, height: 30}]);
        }),
        pieces.map((piece, i) => [
            svg("rect", {...box(piece), class: "frame piece"}),
            i % labelEvery === 0 && left(piece) < WIDTH - 80 &&
                svg("text", {x: box(piece).x, y: MEMORY_TOP + 42, class: "start"},
                    elementName(group, Math.max(0, piece * unit - group.skew))),
        ]),
        svg("text", {x: 0, y: MEMORY_TOP + 60, class: "start"}, group.space === "global"
            ? "each box is a 32-byte sector; its grey part is moved although no lane wants it"
            : "each box is one address, and takes a pass of its own"),
    ];
    return [shapes, MEMORY_TOP + 70];
}

// Shared memory: a column for each bank and a row for each wavefront, since a bank yields one word
// at a time. Wide accesses are served to one group of lanes after another.
function drawBanks(group, sample, lanes) {
    const rowHeight = sample.cost > 8 ? 7 : BOX;
    let rows = 0, base = 0, serving = -1, queues;
    const served = lanes.map(entry => {
        if (serving !== Math.floor(entry.lane / sample.group_size))
            [serving, base, queues] = [Math.floor(entry.lane / sample.group_size), rows, []];
        const first = Math.floor((group.skew + entry.offset) / WORD);
        const cells = range(Math.ceil(sample.size / WORD)).map(i => {
            const bank = (first + i) % BANKS;
            const queue = queues[bank] ??= [];
            if (!queue.includes(first + i))
                queue.push(first + i);
            const row = base + queue.indexOf(first + i);
            rows = Math.max(rows, row + 1);
            return {x: bank * SLOT + 1.5, y: MEMORY_TOP + row * rowHeight, width: SLOT - 3,
                    height: rowHeight - 1};
        });
        return laneShapes(group, entry, slotMiddle(first % BANKS), cells);
    });
    const bottom = MEMORY_TOP + rows * rowHeight;
    const shapes = [
        range(rows).map(row => svg("rect", {x: 0, y: MEMORY_TOP + row * rowHeight, width: WIDTH,
                                            height: rowHeight - 1, class: "empty piece"})),
        served,
        range(BANKS).map(bank => svg("text", {x: slotMiddle(bank), y: bottom + 10}, bank)),
        svg("text", {x: 0, y: bottom + 27, class: "start"}, "banks; each row is one wavefront"),
    ];
    return [shapes, bottom + 36];
}

function warpDrawing(group, sample) {
    const lanes = activeLanes(sample);
    const [shapes, height] = (group.space === "shared" ? drawBanks : drawPieces)(group, sample, lanes);
    return svg("svg", {class: "drawing", viewBox: `0 0 ${WIDTH} ${height}`, role: "img",
                       "aria-label": "Which lane reaches which part of memory"},
        svg("text", {x: 0, y: 6, class: "start"}, "lanes"),
        range(LANES).filter(lane => !(sample.lanes >>> lane & 1)).map(lane => laneBox(lane, null)),
        shapes);
}
