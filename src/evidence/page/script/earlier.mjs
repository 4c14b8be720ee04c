// Edits that were made to an earlier answer for the same document, as before a new run or in a page with other labels.

import { button, counted, element, quote } from "./dom.mjs";
import { asText, parseJson, toJson } from "./json.mjs";
import { isRow } from "./parts.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part } from "./parts.mjs" */
/** @import { Review } from "./review.mjs" */

/** @type {(part: Part | undefined) => boolean} */
const isInRow = (part) => part !== undefined && (isRow(part) || isInRow(part.parent));

/** @type {(review: Review) => { corrections: Map<Part, Json>, inRows: number }} Those that this answer lacks. */
function earlierEdits(review) {
  const { store, entry } = review.listing;
  const corrections = new Map();
  let inRows = 0;
  for (const edits of store.ofOtherAnswers(entry.key)) {
    for (const [name, text] of edits) {
      const cut = name.indexOf(":");
      const [kind, part] = [name.slice(0, cut), review.parts.byKey.get(name.slice(cut + 1))];
      if (kind === "value" && part?.kind === "scalar" && !isInRow(part)) {
        const isTaken = review.isSettled(part) || toJson(part.given ?? null) === text;
        if (!isTaken) corrections.set(part, parseJson(text));
      } else if (["value", "added", "removed"].includes(kind) && !edits.has("saved")) inRows += 1;
    }
  }
  return { corrections, inRows };
}

/** @type {(review: Review, changed: () => void) => HTMLElement} */
export function earlierNotice(review, changed) {
  const { corrections, inRows } = earlierEdits(review);
  const box = element("div", { className: "warning", hidden: corrections.size + inRows === 0 });
  for (const [part, value] of corrections) {
    const take = button("Take it", () => {
      review.set(part, value);
      line.remove();
      box.hidden = box.children.length === 0;
      changed();
    });
    take.ariaLabel = `Take the earlier correction of ${part.name}`;
    const wording = ["In an earlier answer, you corrected ", quote(part.name), " to ", quote(asText(value)), ". "];
    const line = element("p", {}, ...wording, take);
    box.append(line);
  }
  // The rows of another answer may be other rows.
  if (inRows > 0) {
    const edits = counted(inRows, "unsaved edit");
    box.append(element("p", {}, `The rows of an earlier answer have ${edits}. Save those from the earlier page.`));
  }
  return box;
}
