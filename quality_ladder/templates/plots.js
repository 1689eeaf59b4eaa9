"use strict";
// What the plots of every report share. Texts in `data` are already escaped for Plotly.

const data = JSON.parse(document.getElementById("data").textContent);
const narrow = matchMedia("(max-width: 700px)");
const INK = "#24292f";
const GREY = "#afb8c1";

function axis(title, more = {}) {
  return {
    title: { text: title, standoff: 8 },
    automargin: true,
    gridcolor: "#eaeef2",
    linecolor: "#8c959f",
    zeroline: false,
    ...more,
  };
}

function bitrateAxis(more = {}) {
  return axis("Video bitrate (b/s)", { type: "log", tickformat: ".3~s", ...more });
}

// Draws again when the window becomes narrow or wide. `figure` gives the traces and the layout.
function plot(id, figure) {
  const element = document.getElementById(id);
  const draw = () => {
    const [traces, layout] = figure();
    const entries = traces.filter((trace) => trace.showlegend !== false).length;
    const below = { orientation: "h", yref: "container", y: 0, yanchor: "bottom", maxheight: 0.45 };
    return Plotly.react(
      element,
      traces,
      {
        height: narrow.matches ? 360 + Math.min(19 * entries, 260) : 480,
        margin: { l: 10, r: 10, t: 30, b: 10 },
        font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
        hovermode: "closest",
        hoverlabel: { bgcolor: "#fff", align: "left" },
        legend: narrow.matches ? below : {},
        uirevision: id, // keeps the zoom
        ...layout,
      },
      {
        responsive: true,
        displaylogo: false,
        showTips: false,
        modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
      },
    );
  };
  narrow.addEventListener("change", draw);
  draw();
  return { element, draw };
}
