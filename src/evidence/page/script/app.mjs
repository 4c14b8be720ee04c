// The page: which document is shown, how far the review has come, and the file of labels.

import { button, element } from "./dom.mjs";
import { FieldsView } from "./fields.mjs";
import { asText, dig, parseJson } from "./json.mjs";
import { Plan } from "./plan.mjs";
import { Review } from "./review.mjs";
import { SourceView } from "./source.mjs";

class App {
  picker = element("select", { ariaLabel: "Document", onchange: () => this.open(this.picker.selectedIndex) });
  progress = element("progress", { ariaLabel: "Finished documents" });
  status = element("span", { role: "status" });
  nextDoubt = button("Next doubt", () => this.goToDoubt());
  finish = button("", () => this.toggleFinished());
  save = button("", () => this.saveLabels());
  panes = element("main", {});
  /** @type {{ review: Review, fields: FieldsView, source: SourceView } | undefined} */
  shown;

  /** @param {Review[]} reviews */
  constructor(reviews) {
    this.reviews = reviews;
    for (const _ of reviews) this.picker.append(element("option", {}));
    for (const index of reviews.keys()) this.name(index);
    this.picker.hidden = reviews.length < 2;
    this.progress.max = reviews.length;
    const wrap = button("Wrap lines", () => this.shown?.source.box.classList.toggle("wraps"));
    const help = element(
      "p",
      { className: "help" },
      "Tab moves between values. Enter confirms one, or takes your correction; Esc drops it. An empty field has no value.",
    );
    document.body.append(
      element(
        "header",
        {},
        element("h1", {}, "Review"),
        this.picker,
        this.nextDoubt,
        this.finish,
        this.save,
        wrap,
        this.progress,
        this.status,
        help,
      ),
      this.panes,
    );
    this.open(
      Math.max(
        0,
        reviews.findIndex((review) => !review.edits.isFinished),
      ),
    );
  }

  /** @type {(index: number) => void} */
  name(index) {
    const { id, edits, reply } = this.reviews[index];
    const state = edits.isFinished ? " (finished)" : reply.error ? " (refused)" : "";
    this.picker.options[index].textContent = `${asText(id).slice(0, 60)}${state}`;
  }

  /** @type {(index: number) => void} */
  open(index) {
    const review = this.reviews[index];
    if (!review) return this.panes.append("There is no document to review.");
    this.picker.selectedIndex = index;
    const source = new SourceView(review, (part) => fields.goTo(part));
    const fields = new FieldsView(review, source, () => this.update());
    this.shown = { review, fields, source };
    this.panes.replaceChildren(fields.box, source.box);
    this.update();
  }

  update() {
    if (!this.shown) return;
    const { review, fields } = this.shown;
    const [finished, open] = [this.reviews.filter((one) => one.edits.isFinished).length, fields.openDoubts().length];
    this.progress.value = finished;
    const warning = review.isStored
      ? ""
      : " This browser does not keep edits here, so save the labels before you leave.";
    this.status.textContent = `${finished} of ${this.reviews.length} finished. Open doubts here: ${open}.${warning}`;
    this.nextDoubt.disabled = open === 0;
    this.finish.textContent = review.edits.isFinished ? "Reopen" : "Finish document";
    this.save.textContent = `Save labels (${finished})`;
    this.save.disabled = finished === 0;
  }

  goToDoubt() {
    const [first] = this.shown?.fields.openDoubts() ?? [];
    if (first) this.shown?.fields.goTo(first);
  }

  /** A correction that does not fit its field was not taken. The label would still have the old value. */
  hasFault() {
    const faulty = this.panes.querySelector('[aria-invalid="true"]:enabled');
    if (faulty instanceof HTMLElement) faulty.focus();
    return faulty !== null;
  }

  toggleFinished() {
    if (!this.shown || this.hasFault()) return;
    const { review } = this.shown;
    review.edits.isFinished = !review.edits.isFinished;
    review.save();
    this.name(this.picker.selectedIndex);
    const next = this.reviews.findIndex((one) => !one.edits.isFinished);
    if (review.edits.isFinished && next >= 0) this.open(next);
    else this.update();
  }

  saveLabels() {
    if (this.hasFault()) return;
    const lines = this.reviews.filter((review) => review.edits.isFinished).map((review) => review.label());
    element("a", {
      href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })),
      download: "labels.jsonl",
    }).click();
  }
}

function start() {
  const text = document.getElementById("data")?.textContent ?? "";
  const [plain, exact] = [JSON.parse(text), parseJson(text)];
  const plan = new Plan(plain.plan, dig(exact, "plan"));
  /** @type {Review[]} */
  const reviews = [];
  for (const [index, one] of plain.documents.entries()) {
    reviews.push(new Review(plan, one, dig(exact, "documents", index), index, document.body.dataset.run ?? ""));
  }
  return new App(reviews.sort((a, b) => b.rank[0] - a.rank[0] || b.rank[1] - a.rank[1]));
}

start();
