// Streamlit calls this whenever the data changes, and what it returns when the panel goes.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".verdicts");
  if (root.panel?.data.list !== data.list) {
    root.panel?.close();
    root.panel = new (data.columns ? Table : Cards)(root, data, setTriggerValue);
  }
  root.panel.notify = setTriggerValue;
  root.panel.update(data);
  root.onKey ??= (event) => root.isConnected && root.panel.onKey(event);
  addEventListener("keydown", root.onKey);
  return () => {
    removeEventListener("keydown", root.onKey);
    root.panel.close();
  };
}
