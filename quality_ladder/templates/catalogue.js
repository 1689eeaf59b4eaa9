// The catalogue's plot, and a table that can be sorted and searched.

function titleTrace(line, index) {
  const color = data.colours[index];
  return { ...line, customdata: line.x.map(() => line.link), line: { color, width: 1.5 } };
}

// Too many titles for a colour each. One trace with gaps draws far faster than a trace a title.
function crowdTrace(lines) {
  const joined = (values) => lines.flatMap((line) => [...values(line), null]);
  return {
    x: joined((line) => line.x),
    y: joined((line) => line.y),
    text: joined((line) => line.text),
    customdata: joined((line) => line.x.map(() => line.link)),
    line: { color: GREY, width: 1 },
    marker: { color: data.colours[0], size: 5 },
    showlegend: false,
  };
}

if (data.lines.length) {
  const few = data.lines.length <= data.colours.length;
  const { element } = plot("rungs", () => [
    (few ? data.lines.map(titleTrace) : [crowdTrace(data.lines)]).map((trace) => ({
      mode: "lines+markers",
      hoverinfo: "text",
      ...trace,
    })),
    { xaxis: bitrateAxis(), yaxis: axis(`Mean ${data.key}`) },
  ]);
  element.on("plotly_click", ({ points }) => location.assign(points[0].customdata));
}

const table = document.getElementById("titles");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];

function compareCells(a, b) {
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? a.localeCompare(b, "en", { numeric: true }) : difference;
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const text = (row) => row.cells[column].textContent;
    rows.sort((a, b) => sign * compareCells(text(a), text(b)));
    rows.forEach((row) => table.tBodies[0].append(row));
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  }),
);

document.getElementById("find").addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(wanted)));
});
