// Builds elements. Text goes in as text nodes, so a name is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, { style, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  made.append(...children);
  return made;
}

export const badge = (number, colour) => element("span", { className: "badge", style: { background: colour } }, number);
