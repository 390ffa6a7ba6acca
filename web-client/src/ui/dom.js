// Building the page. Strings always become text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
export function button(label, onclick, className = "") {
  return el("button", { type: "button", className, onclick }, label);
}

/**
 * Where on an element a pointer is, across and down, each from 0 to 1.
 * @param {Element} element
 * @param {{clientX: number, clientY: number}} pointer
 * @returns {[number, number]}
 */
export function placeIn(element, { clientX, clientY }) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [(clientX - x) / width, (clientY - y) / height];
}

/**
 * An element of index.html.
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export function byId(id) {
  const element = /** @type {T | null} */ (/** @type {unknown} */ (document.getElementById(id)));
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}
