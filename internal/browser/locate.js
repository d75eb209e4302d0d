// Scrolls to the first control of that name that nothing covers, and gives its centre.
(name) => {
  for (const control of document.querySelectorAll("a, button, input, select, textarea, summary")) {
    const label = control.ariaLabel ?? (control.labels?.[0] ?? control).innerText;
    if (label.trim() !== name || control.matches(":disabled") || !control.checkVisibility()) continue;
    control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const box = control.getClientRects()[0];
    const centre = [box.x + box.width / 2, box.y + box.height / 2];
    if (control.contains(document.elementFromPoint(...centre))) return centre;
  }
  return null;
}
