"use strict";

const SIZE = { narrowest: 170, widest: 520, head: 26, row: 21, across: 100, between: 8, margin: 24 };

// Puts each box to the right of its inputs, and near its neighbours' height. A box has `inputs`, a `width` and a
// `height`, and gets `x`, `y` and the width of its layer. Returns the size of the whole.
function layOut(boxes) {
  for (const box of boxes) box.outputs = [];
  for (const box of boxes) for (const input of box.inputs) input.outputs.push(box);
  const layers = inLayers(boxes);
  const middle = box => box.y + box.height / 2;
  for (const layer of layers) stack(layer, () => 0);
  for (let sweep = 0; sweep < 9; sweep++) {
    const [order, side] = sweep % 2 ? [layers.toReversed(), "outputs"] : [layers, "inputs"];
    for (const layer of order) {
      const wanted = new Map(layer.map(box => [box, mean(box[side].length ? box[side].map(middle) : [middle(box)])]));
      layer.sort((a, b) => wanted.get(a) - wanted.get(b));
      stack(layer, box => wanted.get(box));
    }
  }
  const top = boxes.reduce((least, box) => Math.min(least, box.y), Infinity);
  let x = SIZE.margin;
  for (const layer of layers) {
    const width = Math.min(SIZE.widest, Math.max(SIZE.narrowest, ...layer.map(box => box.width)));
    for (const box of layer) Object.assign(box, { x, y: Math.round(box.y - top) + SIZE.margin, width });
    x += width + SIZE.across;
  }
  const end = reach => boxes.reduce((most, box) => Math.max(most, reach(box)), 0) + SIZE.margin;
  return { width: end(box => box.x + box.width), height: end(box => box.y + box.height) };
}

// By the longest path, on which an edge that closes a circle doesn't count. A source stands just before its first reader.
function inLayers(boxes) {
  const depths = new Map();
  const depth = box => {
    if (!depths.has(box)) {
      depths.set(box, -1);
      depths.set(box, 1 + Math.max(-1, ...box.inputs.map(depth)));
    }
    return depths.get(box);
  };
  const layers = [];
  for (const box of boxes) {
    const isSource = !box.inputs.length && box.outputs.length;
    (layers[isSource ? Math.min(...box.outputs.map(depth)) - 1 : depth(box)] ??= []).push(box);
  }
  return layers.filter(Boolean);
}

// Keeps the order. Boxes that would overlap move as one run, to the mean of where they want to be.
function stack(layer, wanted) {
  const runs = [];
  for (const box of layer) {
    let run = { boxes: [box], top: wanted(box) - box.height / 2, height: box.height + SIZE.between };
    while (runs.length && runs.at(-1).top + runs.at(-1).height > run.top) {
      const above = runs.pop();
      const boxes = above.boxes.concat(run.boxes);
      const top = (above.top * above.boxes.length + (run.top - above.height) * run.boxes.length) / boxes.length;
      run = { boxes, top, height: above.height + run.height };
    }
    runs.push(run);
  }
  for (let { boxes, top } of runs) {
    for (const box of boxes) {
      box.y = top;
      top += box.height + SIZE.between;
    }
  }
}

function mean(numbers) {
  return numbers.reduce((sum, number) => sum + number) / numbers.length;
}
