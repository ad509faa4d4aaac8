// Small tools for building the page. Strings only ever become text nodes or attribute values, so
// nothing in a learner's source can become markup.
"use strict";

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function")
            node.addEventListener(name, value);
        else if (value !== null && value !== undefined)
            node.setAttribute(name, value);
    }
    node.append(...children.flat(Infinity).filter(child => child || child === 0));
    return node;
}

const html = (tag, attributes, ...children) =>
    fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const refill = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));

const range = count => Array.from({length: count}, (_, i) => i);
const product = numbers => numbers.reduce((a, b) => a * b, 1);
const number = value =>
    value.toLocaleString("en", {maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0});
const counted = (count, noun, plural = noun + "s") =>
    `${number(count)} ${count === 1 ? noun : plural}`;
const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);
const place = at => `${at.file}:${at.line}`;

function section(id, title, lead, ...children) {
    return html("section", {id}, html("h2", {}, title), lead && html("p", {class: "soft"}, lead),
                children);
}

function key(colour, label) {
    return html("span", {}, html("span", {class: "key", style: `background: ${colour}`}), label);
}

// "[3][5]", for an index into an array with these extents.
function subscripts(index, extents) {
    return extents.map((extent, i) => {
        const whole = Math.floor(index / product(extents.slice(i + 1)));
        return `[${i ? whole % extent : whole}]`;
    }).join("");
}

// A canvas of square cells, with a line of text under it about the cell under the pointer.
function cellGrid({columns, rows, size, colourAt, describe, prompt}) {
    const canvas = html("canvas", {width: columns * size, height: rows * size, role: "img",
                                   "aria-label": prompt});
    const context = canvas.getContext("2d");
    const side = size > 4 ? size - 1 : size;
    for (let y = 0; y < rows; y++) {
        for (let x = 0; x < columns; x++) {
            context.fillStyle = colourAt(x, y) ?? "transparent";
            context.fillRect(x * size, y * size, side, side);
        }
    }
    const readout = html("p", {class: "readout"}, prompt);
    canvas.addEventListener("mousemove", event => {
        const cell = (offset, length, count) =>
            Math.max(0, Math.min(count - 1, Math.floor(offset / length * count)));
        readout.textContent = describe(cell(event.offsetX, canvas.clientWidth, columns),
                                       cell(event.offsetY, canvas.clientHeight, rows)) ?? prompt;
    });
    canvas.addEventListener("mouseleave", () => readout.textContent = prompt);
    return [canvas, readout];
}

// The largest cell, up to 22 pixels, with which a grid fits a box.
function cellSize(columns, rows, width, height) {
    return Math.max(1, Math.min(22, Math.floor(Math.min(width / columns, height / rows))));
}
