const MARKERS = ["circle", "square", "triangle-up", "diamond", "triangle-down"];
const DASHES = ["solid", "dash", "dot", "dashdot"];
const RING = { symbol: "circle-open", size: 15, color: INK, line: { width: 1.5 } };

function pointsTrace(points, more) {
  return {
    x: points.map((point) => point.x),
    y: points.map((point) => point.y),
    text: points.map((point) => point.text),
    hovertemplate: "%{text}<extra></extra>",
    ...more,
  };
}

plot("rate", () => {
  const { curves, hull, rungs, labels } = data.rate;
  const unhovered = { hovertemplate: null, hoverinfo: "skip", legendrank: 2000 };
  const traces = [
    pointsTrace(hull, { name: "convex hull", mode: "lines", line: { color: "#d0d7de", width: 8 }, ...unhovered }),
    ...curves.map((curve) =>
      pointsTrace(curve.points, {
        name: curve.name,
        mode: curve.rises ? "lines+markers" : "markers",
        line: { color: curve.colour, width: 1.5, dash: DASHES[curve.style % DASHES.length] },
        marker: { color: curve.colour, size: 7, symbol: MARKERS[curve.style % MARKERS.length] },
      }),
    ),
    pointsTrace(rungs, { name: "suggested rung", mode: "markers", marker: RING, ...unhovered }),
  ];
  // Above and to the left of a hull point there is nothing to hide.
  const annotations = labels.map(({ x, y, lines }) => ({
    x: Math.log10(x),
    y,
    text: (narrow.matches ? lines.filter((line) => !line.endsWith("b/s")) : lines).join("<br>"),
    showarrow: false,
    align: "right",
    xanchor: "right",
    yanchor: "bottom",
    xshift: -5,
    yshift: 4,
    font: { size: narrow.matches ? 9 : 11 },
  }));
  // Ticks at 1, 2 and 5, or evenly spaced where the range is too short for those.
  const rates = curves.flatMap((curve) => curve.points.map((point) => point.x));
  const range = Math.max(...rates) / Math.min(...rates);
  const ticks = range > 6 ? { dtick: narrow.matches && range > 20 ? 1 : "D2" } : {};
  return [traces, { annotations, xaxis: bitrateAxis(ticks), yaxis: axis(`Mean ${data.key}`) }];
});

const shown = document.getElementById("shown");
const time = plot("time", () => {
  const { lines, ceiling } = data.time;
  const drawn = (score) => Math.min(score, ceiling ?? score);
  const picked = lines[shown.value];
  const traces = [];
  lines.forEach((line, index) => {
    if (shown.value === "rungs" && !line.rung) return;
    const colour = picked ? line === picked && (line.colour ?? INK) : line.colour;
    const legendgroup = colour ? index : "others";
    const isFirst = !traces.some((trace) => trace.legendgroup === legendgroup);
    const lap = colour ? lines.slice(0, index).filter((other) => other.colour === colour).length : 0;
    traces.push({
      x: line.times,
      y: line.scores.map(drawn),
      customdata: line.scores,
      meta: [line.name, line.label],
      hovertemplate: "%{meta[0]}<br>%{meta[1]}<br><b>%{customdata:.5~g}</b> at %{x:.3f} s<extra></extra>",
      name: colour ? line.label : "the others",
      legendgroup,
      legendrank: colour ? index : lines.length,
      showlegend: isFirst,
      mode: line.times.length > 1 ? "lines" : "markers",
      line: { color: colour || GREY, width: colour ? 1.8 : 0.7, dash: DASHES[lap % DASHES.length] },
      zorder: colour ? 1 : 0,
    });
    if (!colour || !document.getElementById(`rung-${index}`)) return;
    traces.push({
      x: line.worst.map(([seconds]) => seconds),
      y: line.worst.map(([, score]) => drawn(score)),
      ids: line.worst.map((_, rank) => `moment-${index}-${rank}`),
      hoverinfo: "skip",
      legendgroup,
      showlegend: false,
      mode: "markers",
      marker: { ...RING, size: 10, color: colour },
      zorder: 1,
    });
  });
  const limit = { type: "line", xref: "paper", x0: 0, x1: 1, y0: ceiling, y1: ceiling, line: { dash: "dot", width: 1 } };
  return [
    traces,
    {
      shapes: ceiling === null ? [] : [limit],
      showlegend: true,
      xaxis: axis("Time in the source (s)"),
      yaxis: axis(data.key),
    },
  ];
});
shown.addEventListener("change", time.draw);
// A click gives a point of a line, which in a long video is seldom the ring's very own.
time.element.on("plotly_click", ({ points: [{ x, y, xaxis, yaxis, data: line }] }) => {
  const rings = time.element.data.find((trace) => trace.ids && trace.legendgroup === line.legendgroup);
  const distance = (_, i) => Math.hypot(xaxis.l2p(rings.x[i]) - xaxis.l2p(x), yaxis.l2p(rings.y[i]) - yaxis.l2p(y));
  const distances = rings?.ids.map(distance) ?? [];
  const least = Math.min(...distances);
  if (least > RING.size) return;
  location.hash = rings.ids[distances.indexOf(least)];
});

document.getElementById("detail")?.addEventListener("change", (event) => {
  document.getElementById("moments").classList.toggle("zoomed", event.target.checked);
});

for (const encode of document.querySelectorAll(".encode img")) {
  const own = encode.src;
  const source = encode.closest(".pictures").querySelector(".source img");
  encode.draggable = false;
  encode.addEventListener("pointerdown", () => (encode.src = source.src));
  for (const end of ["pointerup", "pointerleave"]) encode.addEventListener(end, () => (encode.src = own));
}
