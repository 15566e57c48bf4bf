// Generated from nbs/visuals/15_explorer.ipynb. Edit the notebook.

function render({ el }) {
  const mark = ({ target }) => {
    if (el.parentElement?.contains(target)) target.toggleAttribute("data-lm-suppress-shortcuts", true);
  };
  addEventListener("focusin", mark);
  return () => removeEventListener("focusin", mark);
}

export default { render };
