// Text grows with the window (see lab.css), so pictures and charts are measured in the size of the text.
let textSize;
const rem = (count = 1) => count * (textSize ??= parseFloat(getComputedStyle(document.documentElement).fontSize));
addEventListener("resize", () => (textSize = null));

// Where a pointer is on the picture in its element, as shares of the picture's width and height.
function pointed(event) {
  const svg = event.currentTarget.querySelector("svg");
  if (!svg) return [-1, -1];
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [point.x / svg.viewBox.baseVal.width, point.y / svg.viewBox.baseVal.height];
}

// Whether the main button went down on this element, and is still down.
function grabbed(event) {
  if (event.type === "pointerdown" && event.button === 0) event.currentTarget.setPointerCapture(event.pointerId);
  return event.currentTarget.hasPointerCapture(event.pointerId);
}

// A control that has the focus keeps the keys that work it. The others go to the tab.
document.addEventListener("keydown", (event) => {
  const within = (selector) => event.target.closest?.(selector);
  const presses = event.key === " " || event.key === "Enter";
  const moves = event.key.startsWith("Arrow") || event.key === "Home" || event.key === "End";
  if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Tab") return;
  if (within("input, .q-select, .q-menu, .q-dialog")) return;
  if (presses && document.activeElement.matches("button, .q-tab, .q-checkbox")) return;
  if (moves && (within(".q-slider, .scrolls") || event.target.matches(".q-tab"))) return;
  if (presses || moves) event.preventDefault();
  emitEvent("key", event.key);
});

// A control that was worked with the pointer gives the keys back.
let pointing = false;
function release() {
  if (pointing && document.activeElement.closest(".q-btn, .q-slider, .q-select, .q-tab")) document.activeElement.blur();
}
addEventListener(
  "keydown",
  () => {
    if (document.activeElement.closest(".q-btn")) release(); // a key can come before the timer below
    pointing = false;
  },
  { capture: true },
);
addEventListener(
  "pointerup",
  (event) => {
    pointing = true;
    if (!event.target.closest?.(".q-select, .q-menu")) setTimeout(release); // a list lets go when it closes
  },
  { capture: true },
);
