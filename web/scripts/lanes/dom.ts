/** Strings among the children stay text. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export type Attributes = Record<string, string | number | null | undefined>;

/** What the functions below last gave an element. Asking the browser would be slower. */
interface Patched extends HTMLElement {
  key?: string;
  given?: Attributes;
}

/** Writing an attribute costs a new style even if it has that value already. */
export function patchAttributes(target: Patched, attributes: Attributes): void {
  for (const name in attributes) {
    const value = attributes[name];
    if (value === target.given?.[name]) continue;
    if (value === null || value === undefined) target.removeAttribute(name);
    else target.setAttribute(name, String(value));
  }
  target.given = attributes;
}

/** Gives `parent` a child for each item. One whose key it has already keeps its style and its layout. */
export function patchEach<Item>(
  parent: Element,
  tag: string | ((item: Item) => string),
  items: Item[],
  keyOf: (item: Item) => string,
  patch: (child: HTMLElement, item: Item) => void,
): void {
  const wanted = new Set<string | undefined>(items.map(keyOf));
  const kept = new Map<string | undefined, Patched>();
  for (const child of [...parent.children] as Patched[]) {
    if (wanted.has(child.key) && !kept.has(child.key)) kept.set(child.key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  for (const item of items) {
    const key = keyOf(item);
    const child = kept.get(key) ?? Object.assign(document.createElement(typeof tag === "string" ? tag : tag(item)), { key });
    kept.delete(key);
    patch(child, item);
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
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
