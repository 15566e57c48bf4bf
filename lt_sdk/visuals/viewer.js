// Generated from nbs/visuals/07_viewer.ipynb. Edit the notebook.

function render({ model, el }) {
  el.innerHTML = model.get("frame");
  const frame = el.firstChild;
  const tell = () => frame.contentWindow?.postMessage({ selected: model.get("selected") }, "*");
  const listen = ({ source, data }) => {
    if (source !== frame.contentWindow || typeof data?.selected !== "string") return;
    model.set("selected", data.selected);
    model.save_changes();
  };
  frame.onload = tell;
  model.on("change:selected", tell);
  addEventListener("message", listen);
  return () => removeEventListener("message", listen);
}

export default { render };
