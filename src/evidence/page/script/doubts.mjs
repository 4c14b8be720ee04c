// Why a part is doubted, in words, and what can be done about it.

import { button, counted, decision, element, quote } from "./dom.mjs";
import { asText } from "./json.mjs";

/** @import { Json } from "./json.mjs" */
/** @import { Part, Rival, Stretch, Task } from "./parts.mjs" */
/** @import { Review } from "./review.mjs" */
/** @import { SourceView } from "./source.mjs" */

/**
 * @typedef {object} Desk
 * @property {Review} review
 * @property {SourceView} source
 * @property {(task: Task) => void} done Goes on to the next open doubt.
 * @property {(list: Part, passage: Stretch) => void} addRow
 */

const PASSAGES_AT_ONCE = 8;

/** @type {Map<string, string>} Empty where the doubt's own members say it better. */
const REASONS = new Map([
  ["missing", "The source does not have this value."],
  ["out_of_place", "The source has this value only in another row or column."],
  ["repeated", "This may have been given twice, or may be two that were joined."],
  ["omitted", "The source seems to have rows that this list lacks."],
  ["unlikely", "The model was not sure of this value."],
  ["disputed", ""],
  ["broken_rule", ""],
  ["unusual", ""],
]);

/** @type {(probability: number) => string} */
function chance(probability) {
  if (probability >= 0.95) return "almost certain";
  return probability >= 0.3
    ? `about ${Math.round(10 * probability)} in 10`
    : `about 1 in ${Number((1 / Math.max(probability, 0.001)).toPrecision(probability < 0.1 ? 1 : 2)).toFixed(0)}`;
}

/** @type {(value: Json) => string} */
function inWords(value) {
  if (value instanceof Map) return Array.from(value, ([name, member]) => `${name}: ${inWords(member)}`).join(", ");
  return Array.isArray(value) ? value.map(inWords).join("; ") : asText(value);
}

/** @type {(rival: Rival) => string} */
function witnessOf({ answers, piece, attempt, closing }) {
  if (attempt !== undefined) return "An earlier attempt had";
  if (piece !== undefined || closing) return "Another part of the source gave";
  return answers.length > 1 ? `${answers.length} other answers have` : "Another answer has";
}

/** @type {(task: Task, desk: Desk) => HTMLElement} */
export function explain(task, desk) {
  const { doubt, part } = task;
  const reasons = doubt.reasons.map(
    (reason) => REASONS.get(reason) ?? `It is doubted as "${reason.replaceAll("_", " ")}".`,
  );
  if (doubt.reasons.includes("unlikely") && part.probability !== undefined)
    reasons.push(`It gave it a chance of ${chance(part.probability)}.`);
  const box = element(
    "div",
    { className: "why", role: "group", ariaLabel: "Doubt" },
    element("p", {}, reasons.filter(Boolean).join(" ")),
  );
  for (const rule of doubt.rules ?? [])
    box.append(element("p", {}, "In the model's answer, a rule did not hold: ", quote(rule)));
  // Only lessons say why, and only with them is a doubt a probability.
  if (doubt.why)
    box.append(element("p", {}, `${doubt.why.join(" ")} The chance of a mistake is ${chance(doubt.doubt)}.`));
  box.append(...nearPassage(task, desk), ...(doubt.rivals ?? []).map((rival) => rivalLine(task, rival, desk)));
  if (doubt.passages) box.append(passageList(part, doubt.passages, desk));
  box.append(element("p", {}, ...verdicts(task, desk)));
  return box;
}

/** @type {(task: Task, value: Json, desk: Desk) => HTMLElement} */
function taker(task, value, { review, done }) {
  const take = () => {
    review.set(task.part, value);
    done(task);
  };
  return decision("Take it", take, { ariaLabel: `Take it: ${inWords(value).slice(0, 80) || "nothing"}` });
}

/** @type {(line: HTMLElement, place: Partial<Stretch>, desk: Desk) => HTMLElement} It is pointed at with the mouse or the focus. */
function pointing(line, place, { source }) {
  if (place.end === undefined) return line;
  for (const type of ["focusin", "pointerenter"]) line.addEventListener(type, () => source.showPlace(place));
  line.classList.add("placed");
  return line;
}

/** @type {(task: Task, desk: Desk) => HTMLElement[]} */
function nearPassage(task, desk) {
  const { grounded, node, given } = task.part;
  const wording = desk.source.wording(grounded?.near);
  if (!wording || !grounded?.near) return [];
  const reading = desk.review.plan.read(node, wording, given);
  const line = element(
    "p",
    {},
    "The nearest passage is ",
    quote(wording),
    ". ",
    "value" in reading ? taker(task, reading.value, desk) : "",
  );
  return [pointing(line, grounded.near, desk)];
}

/** @type {(task: Task, rival: Rival, desk: Desk) => HTMLElement} */
function rivalLine(task, rival, desk) {
  const [{ part }, who] = [task, witnessOf(rival)];
  if (part.origin === "offered") return element("p", {}, `${who} this, but it was left out.`);
  const fits =
    !rival.refused &&
    (rival.value !== null || (part.kind === "scalar" && (!part.node?.required || part.node.nullable)));
  const line = element(
    "p",
    {},
    `${who} `,
    rival.value === null ? "nothing here" : quote(inWords(rival.value)),
    ". ",
    fits ? taker(task, rival.value, desk) : "",
  );
  return pointing(line, rival, desk);
}

/** @type {(list: Part, passages: Stretch[], desk: Desk) => HTMLElement} */
function passageList(list, passages, desk) {
  const box = element("ul", {});
  const more = button("", () => showMore());
  const showMore = () => {
    for (const passage of passages.slice(box.children.length, box.children.length + PASSAGES_AT_ONCE)) {
      const wording = desk.source.wording(passage);
      const add = decision("Add as a row", () => desk.addRow(list, passage), {
        ariaLabel: `Add as a row: ${wording.slice(0, 80)}`,
      });
      box.append(pointing(element("li", {}, quote(wording), " ", add), passage, desk));
    }
    more.textContent = `Show more (${counted(passages.length - box.children.length, "passage")})`;
    more.hidden = passages.length === box.children.length;
  };
  showMore();
  return element("div", {}, box, more);
}

/** @type {(task: Task, desk: Desk) => HTMLElement[]} */
function verdicts(task, { review, done }) {
  const { part } = task;
  /** @type {(label: string, decide: () => void) => HTMLElement} */
  const verdict = (label, decide) =>
    decision(label, () => {
      decide();
      done(task);
    });
  const later = verdict("Later", () => review.putOff(task));
  if (part.origin === "offered") {
    return [
      verdict("Take it", () => review.setRemoved(part, false)),
      verdict("Leave it out", () => review.setRemoved(part, true)),
      later,
    ];
  }
  const label = task.isAboutRows ? "The list is complete" : part.kind === "scalar" ? "Confirm" : "All of it is right";
  return [verdict(label, () => review.settle(task)), later];
}
