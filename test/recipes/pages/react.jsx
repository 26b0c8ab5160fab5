import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Item, useCapture } from "../../../examples/recipes/react.tsx";

function Quiz() {
  const [page, setPage] = useState(1);
  useCapture(ticket);
  return (
    <>
      <Item id={`Q${page}`}>
        {page === 1 ? <input type="radio" value="A" aria-label="one half" /> : <input aria-label="Half of 14" />}
      </Item>
      <button type="button" onClick={() => setPage(2)}>
        Next
      </button>
    </>
  );
}

createRoot(document.querySelector("#root")).render(
  <StrictMode>
    <Quiz />
  </StrictMode>,
);
