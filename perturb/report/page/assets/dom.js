// Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);

// `name` is a tag, or "tag.class".
function element(name, ...children) {
  const [tag, ...classes] = name.split("."), made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

addEventListener("beforeprint", () => document.querySelectorAll("main details").forEach((details) => (details.open = true)));
