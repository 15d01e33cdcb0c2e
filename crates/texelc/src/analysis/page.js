// The plot names the instruction under the pointer, and a click goes to it.
for (const section of document.querySelectorAll("section")) {
  const plot = section.querySelector(".plot");
  const rows = section.querySelectorAll("tr[id]");
  const rowAt = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    const index = Math.floor((point.x / plot.dataset.width) * rows.length);
    return rows[Math.max(0, Math.min(rows.length - 1, index))];
  };
  const show = (row) => {
    if (row) section.querySelector("output").value = `At ${row.cells[0].textContent}: ${row.title || "none"}`;
  };
  plot.addEventListener("pointermove", (event) => show(rowAt(event)));
  plot.addEventListener("click", (event) => {
    if (rows.length) location.hash = rowAt(event).id;
  });
  section.querySelector("tbody").addEventListener("pointerover", (event) => show(event.target.closest("tr[id]")));
}
