// Appended to the page for examples/early.s on two GPUs. The verdict becomes the page's title.
try {
  const require = (holds, what) => { if (!holds) throw new Error(what); };
  const [first, second] = document.querySelectorAll("section");
  require(first.offsetTop === second.offsetTop, "the GPUs stand side by side");
  require(document.documentElement.scrollWidth <= innerWidth, "the page is no wider than the window");
  require(performance.getEntriesByType("resource").length === 0, "it loads nothing else");

  const plot = second.querySelector(".plot"), rows = second.querySelectorAll("tr[id]");
  const area = plot.querySelector(".vgprs").getBoundingClientRect();
  const atRow = (kind, row) => plot.dispatchEvent(new PointerEvent(kind, {
    clientX: area.left + (area.width * (row + 0.5)) / rows.length, clientY: area.top,
  }));
  atRow("pointermove", 4);
  require(rows[4].title && second.querySelector("output").value.endsWith(rows[4].title), "the plot names live registers");
  atRow("click", 4);
  require(document.querySelector(":target") === rows[4], "a click on the plot goes to the instruction");

  second.querySelector(".finding a:last-child").click();
  require(document.querySelector(":target").className === "faulty", "a finding leads to its instruction");
  second.querySelector(".graph .looped").dispatchEvent(new MouseEvent("click", { bubbles: true }));
  require(document.querySelector(":target").previousElementSibling.textContent.includes("starts a loop"), "a block leads to its code");

  const layout = second.querySelector("details pre");
  require(!layout.checkVisibility(), "a layout starts folded");
  second.querySelector("summary").click();
  require(layout.checkVisibility() && layout.textContent.includes("address"), "a click unfolds it");
  document.title = "the page works";
} catch (error) {
  document.title = `this does not hold: ${error.message}`;
}
