// What follows "#" holds all that the reader has chosen: the open list or case, and each moved slider as "at.NAME".
const followers = [];
const address = () => new URLSearchParams(location.hash.slice(1));
const followAddress = () => followers.forEach((follow) => follow(address()));
const sliderFields = () => [...address()].filter(([name]) => name.startsWith("at."));

// Go to a new place, which Back returns from.
function go(fields) {
  history.pushState(null, "", `#${new URLSearchParams([...new Map(fields)])}`);
  followAddress();
}

// Change a field within this place, which adds no step to Back. An empty value takes the field out.
function amend(name, value) {
  const fields = address();
  if (value === "") fields.delete(name);
  else fields.set(name, value);
  history.replaceState(null, "", `#${fields}`);
  followAddress();
}

addEventListener("popstate", followAddress);
// The sliders come along to every link but the empty one, which resets them.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.hash ? [...sliderFields(), ...new URLSearchParams(link.hash.slice(1))] : []);
});
