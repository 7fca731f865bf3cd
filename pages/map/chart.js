// Adds to the map's Plotly chart what Streamlit can't: names that follow the zoom, a zoom that
// outlasts a new figure, and a lasso that sends back nothing but the reviews' ids.
const PARTS_FROM = 1.8; // times the first zoom
const RING = 7; // pixels around a suspect that no name may cover
const PART_REACH = 40; // pixels; a part that finds no room within them is left out
const OWN_PLACE = 16; // a name that moves farther than this gets a line to its place
const CORNER = { xref: "paper", yref: "paper", x: 0, y: 0, yanchor: "top", showarrow: false };
const zooms = (window.starlintMapZooms ??= {});
const ruler = document.createElement("canvas").getContext("2d");

// Where a name is tried, in pixels from its place: nearest first, and sooner above than beside.
const OFFSETS = [[0, 0]];
for (let reach = 10; reach <= 150; reach += 10) {
  for (let step = 0; step < 16; step++) {
    const angle = ((step % 2 ? 8 : 0) + (step >> 1) - 4) * Math.PI / 8;
    OFFSETS.push([1.5 * reach * Math.cos(angle), reach * Math.sin(angle)]);
  }
}

const overlap = (a, b) => Math.abs(a.x - b.x) < a.w + b.w && Math.abs(a.y - b.y) < a.h + b.h;

// The names that fit, none over another or over a suspect.
function annotations(chart, labels, firstWidth) {
  const { xaxis, yaxis, font } = chart._fullLayout;
  const [width, height] = [xaxis._length, yaxis._length];
  const inView = ({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height;
  const suspects = chart._fullData.find((trace) => trace.meta === "suspects");
  const taken = Array.from(suspects?.visible === true ? suspects.x : [], (x, at) => (
    { x: xaxis.l2p(x), y: yaxis.l2p(suspects.y[at]), w: RING, h: RING }
  )).filter(inView);
  const withParts = firstWidth / (xaxis.range[1] - xaxis.range[0]) >= PARTS_FROM;
  const dark = getComputedStyle(chart).colorScheme === "dark";
  const halo = Array(5).fill(`0 0 3px ${dark ? "#161614" : "#fff"}`).join(",");
  return labels.flatMap((label) => {
    const place = { x: xaxis.l2p(label.x), y: yaxis.l2p(label.y) };
    if ((label.is_part && !withParts) || !inView(place)) return [];
    const weight = label.is_part ? 400 : 600;
    ruler.font = `${weight} ${label.size}px ${font.family}`;
    const [w, h] = [ruler.measureText(label.text).width / 2 + 4, label.size * 0.6 + 3];
    const offsets = OFFSETS.filter((offset) => !label.is_part || Math.hypot(...offset) <= PART_REACH);
    const box = offsets.map(([x, y]) => ({ x: place.x + x, y: place.y + y, w, h })).find((tried) => (
      tried.x >= w && tried.x <= width - w && tried.y >= h && tried.y <= height - h &&
      !taken.some((other) => overlap(tried, other))
    ));
    if (!box) return [];
    taken.push(box);
    const [ax, ay] = [box.x - place.x, box.y - place.y];
    const color = ink(label.colour, dark);
    const apart = Math.abs(ax) > w + OWN_PLACE / 2 || Math.abs(ay) > OWN_PLACE;
    return [{
      x: label.x, y: label.y, ax, ay, text: label.text, borderpad: 0,
      arrowhead: 0, arrowwidth: 1, arrowcolor: apart ? color : "rgba(0,0,0,0)",
      font: { size: label.size, weight, color, shadow: halo, style: label.is_part ? "italic" : "normal" },
    }];
  });
}

// A region's colour, mixed with that of the page's text until it can be read.
function ink(colour, dark) {
  const text = dark ? 240 : 30;
  const channels = colour ? colour.match(/\w\w/g).map((hex) => parseInt(hex, 16)) : [text, text, text];
  return `rgb(${channels.map((channel) => Math.round(0.6 * channel + 0.4 * text))})`;
}

// Fades all but the chosen reviews, and removes the lasso's outline.
function highlight(chart, chosen) {
  const ids = chosen && new Set(chosen);
  const selectedpoints = chart._fullData.map(({ customdata }) => (
    ids && customdata ? [...customdata.keys()].filter((at) => ids.has(customdata[at])) : null
  ));
  return Plotly.update(chart, { selectedpoints }, { selections: [], "images[0].opacity": ids ? 0.35 : 1 });
}

function listen(chart) {
  const own = chart.starlint;
  const ranges = () => [[...chart._fullLayout.xaxis.range], [...chart._fullLayout.yaxis.range]];
  chart.on("plotly_relayout", (change) => {
    if (Object.keys(change).some((key) => /^.axis/.test(key))) zooms[own.data.view] = ranges();
  });
  chart.on("plotly_selected", (event) => {
    // Plotly also reports a selection that we removed, without an outline.
    if (!event?.lassoPoints) return;
    const ids = new Set(event.points.map((point) => point.customdata).filter(Number.isInteger));
    own.send("lasso", [...ids]);
  });
}

// Brings the chart up to the data. Streamlit makes a new chart for each figure, at a time of its own.
async function follow(data, send) {
  const chart = document.querySelector(".st-key-map-chart .js-plotly-plot");
  if (!chart?._fullLayout?.xaxis || chart.layout.meta?.figure !== data.figure) return;
  const isNew = !chart.starlint;
  const own = Object.assign((chart.starlint ??= {}), { data, send });
  if (own.busy || chart._dragging) return;
  own.busy = true;
  try {
    if (isNew) {
      listen(chart);
      const [x, y] = zooms[data.view] ?? [];
      if (x) await Plotly.relayout(chart, { "xaxis.range": x, "yaxis.range": y });
    }
    if (own.chosen !== data.chosen_key) {
      if (data.chosen || !isNew) await highlight(chart, data.chosen);
      own.chosen = data.chosen_key;
    }
    const { xaxis, yaxis } = chart._fullLayout;
    const sight = JSON.stringify([xaxis.range, yaxis.range, xaxis._length, yaxis._length, data.status]);
    if (own.sight !== sight || own.names !== (chart.layout.annotations ?? []).length) {
      const names = [...annotations(chart, data.labels, data.width), { ...CORNER, text: data.status }];
      await Plotly.relayout(chart, { annotations: names });
      Object.assign(own, { sight, names: names.length });
    }
  } finally {
    own.busy = false;
  }
}

// Streamlit calls this whenever the data changes, and what it returns when the page goes.
export default function ({ data, setTriggerValue }) {
  clearInterval(window.starlintMapTimer);
  const timer = (window.starlintMapTimer = setInterval(follow, 100, data, setTriggerValue));
  return () => clearInterval(timer);
}
