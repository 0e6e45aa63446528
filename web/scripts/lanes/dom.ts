/** Strings among the children stay text. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Calls `listener` before the first paint, and whenever the scroller scrolls or changes its size. */
export function onFrameChange(scroller: Element, listener: () => void): void {
  scroller.addEventListener("scroll", listener);
  const observer = new ResizeObserver(() => {
    if (scroller.isConnected) listener();
    else observer.disconnect();
  });
  observer.observe(scroller);
}
