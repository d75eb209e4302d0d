// Scrolls to the first control of that name that nothing covers, and gives its centre.
// The page may shift before the click arrives; such a click is swallowed, and noted.
(name) => {
  for (const control of document.querySelectorAll("a, button, input, select, textarea, summary")) {
    const label = control.ariaLabel ?? (control.labels?.[0] ?? control).innerText;
    if (label.trim() !== name || control.matches(":disabled") || !control.checkVisibility()) continue;
    control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const box = control.getClientRects()[0];
    const centre = [box.x + box.width / 2, box.y + box.height / 2];
    if (!control.contains(document.elementFromPoint(...centre))) continue;
    const clicked = new AbortController();
    window.clickMissed = false;
    for (const type of ["mousedown", "mouseup", "click"]) {
      addEventListener(type, (event) => {
        window.clickMissed ||= !control.contains(event.target);
        if (window.clickMissed) {
          event.preventDefault();
          event.stopImmediatePropagation();
        }
        if (type === "mouseup") setTimeout(() => clicked.abort());
        if (type === "click") clicked.abort();
      }, { capture: true, signal: clicked.signal });
    }
    return centre;
  }
  return null;
}
