// What every page needs from the browser: a history that Back can use, and Enter in the text box.

import { loadPlotly } from "./plot.js";

const LONGEST_QUERY = 6000; // characters; servers refuse much longer addresses
const push = history.pushState.bind(history);
const replace = history.replaceState.bind(history);
let acted = navigator.userActivation.hasBeenActive;

// A long query moves behind the "#", which the browser keeps to itself. See `state.is_folded`.
function folded(address) {
  const url = new URL(address, location.href);
  if (url.search.length <= LONGEST_QUERY) return url;
  return `${url.pathname}?${new URLSearchParams({ model: url.searchParams.get("model"), folded: 1 })}#${url.search}`;
}

// Streamlit reads the address on this event, so the whole query is put there for that moment.
function unfold() {
  if (!location.hash.startsWith("#?")) return;
  replace({}, "", location.pathname + location.hash.slice(1));
  dispatchEvent(new PopStateEvent("popstate"));
  history.replaceState({}, "", location.href);
}

// One action makes one entry in the history, however many times the server then sets the address.
history.replaceState = (state, title, address) => replace(state, title, folded(address));
history.pushState = (state, title, address) => {
  (acted ? push : replace)(state, title, folded(address));
  acted = false;
};
for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, () => (acted = true), true);
addEventListener("popstate", unfold);
unfold();

// In Streamlit's box for several lines, only Ctrl+Enter sends the text. This makes Enter do so.
document.addEventListener("keydown", (event) => {
  const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing);
  if (event.key === "Enter" && plain && event.target.matches(".st-key-widget-q textarea")) {
    event.preventDefault();
    const keys = { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true, cancelable: true };
    event.target.dispatchEvent(new KeyboardEvent("keydown", keys));
  }
});
document.documentElement.classList.add("qnlp-listening"); // `page.css` hides the box until now

// Plotly is fetched while the server is still loading the model.
export default ({ data }) => void (data.plotly && loadPlotly(data.plotly));
