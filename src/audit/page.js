// A click on a heading sorts by its column: figures from the largest, names from A. Another click reverses.
const names = new Intl.Collator(undefined, { numeric: true });
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const isFigure = "value" in cell(body.rows[0]).dataset;
    const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isFigure;
    const compare = isFigure
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => names.compare(cell(a).textContent, cell(b).textContent);
    body.append(...[...body.rows].sort((a, b) => (descends ? compare(b, a) : compare(a, b))));
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = descends ? "descending" : "ascending";
  });
}
