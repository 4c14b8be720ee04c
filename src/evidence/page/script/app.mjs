// The page: which document is shown, when one is finished, and the file of labels.

import { button, counted, element } from "./dom.mjs";
import { FieldsView } from "./fields.mjs";
import { Label } from "./label.mjs";
import { Plan } from "./plan.mjs";
import { Listing, Review } from "./review.mjs";
import { SourceView } from "./source.mjs";
import { Store } from "./store.mjs";
import { buttonsFor, Picker } from "./toolbar.mjs";

/** @import { Entry } from "./review.mjs" */
/** @typedef {{ plans: string[], entries: Entry[], isSample: boolean, fault: string }} PageData */

/** Nobody has read a document in less. A second press within this is the first one again. */
const LEAST_MILLISECONDS = 600;
const HELP =
  "Enter confirms a value or takes your correction. Esc undoes it. Tab reaches every button. An empty field has no value.";

class App {
  store = new Store(() => this.changedElsewhere());
  status = element("span", { role: "status" });
  message = element("p", { className: "message", role: "alert" });
  panes = element("main", {});
  showsImages = true;
  hasUnsaved = false;
  finishedAt = -Infinity;
  index = 0;
  /** @type {Map<number | null, Plan>} */
  plans = new Map();
  /** @type {{ review: Review, fields: FieldsView, source: SourceView } | undefined} */
  shown;

  buttons = buttonsFor({
    previous: { label: "Previous doubt", keys: "Alt+↑", run: () => this.goToDoubt(-1) },
    next: { label: "Next doubt", keys: "Alt+↓", run: () => this.goToDoubt(1) },
    later: { label: "Put doubt off", keys: "Alt+Enter", run: () => this.putOffDoubt(), decides: true },
    finish: { label: "Finish", keys: "Ctrl+Enter", run: () => this.finish("checked"), decides: true },
    vouch: { label: "I checked every field", keys: "Ctrl+Shift+Enter", run: () => this.finish("whole"), decides: true },
    reopen: { label: "Reopen", keys: "Ctrl+Enter", run: () => this.reopen(), decides: true },
    putOff: { label: "Put document off", keys: "Alt+End", run: () => this.leave("later"), decides: true },
    before: { label: "Previous", keys: "Alt+PageUp", run: () => this.open(this.index - 1) },
    after: { label: "Next", keys: "Alt+PageDown", run: () => this.open(this.index + 1) },
    find: { label: "Find", keys: "Ctrl+K", run: () => this.picker.search.select() },
    save: { label: "Save labels", keys: "Ctrl+S", run: () => this.saveLabels(), decides: true },
    view: { label: "Text", keys: "Ctrl+I", run: () => this.switchView() },
  });
  zoom = button("Zoom", () => this.shown?.source.paper?.zoom());
  wrap = button("Wrap lines", () => this.shown?.source.box.classList.toggle("wraps"));
  storageWarning = element(
    "p",
    { className: "warning", role: "alert" },
    "This browser is not keeping your edits: its storage is full or turned off. Finish your documents and save the labels before you leave. ",
    button("Forget saved work of other pages", () => {
      this.store.makeRoom(new Set(this.listings.map(({ entry }) => entry.key)));
      this.refresh();
    }),
  );

  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    const elements = document.querySelectorAll("script.document");
    this.listings = data.entries.map(
      (entry, index) => new Listing(entry, elements[index], index, this.store, data.isSample),
    );
    this.listings.sort(
      ({ entry: a }, { entry: b }) =>
        Number(b.isRefused) - Number(a.isRefused) || b.highest - a.highest || b.sum - a.sum,
    );
    this.picker = new Picker(
      this.listings,
      (index) => this.open(index),
      (message) => this.say(message),
    );
    const { previous, next, later, finish, vouch, reopen, putOff, before, after, save, view } = this.buttons;
    later.className = "wide";
    [before.ariaLabel, after.ariaLabel] = ["Previous document", "Next document"];
    const documents = element(
      "nav",
      { ariaLabel: "Documents", hidden: this.listings.length < 2 },
      this.picker.list,
      this.picker.search,
      before,
      after,
    );
    const ofSource = element("span", { className: "end" }, view, this.zoom, this.wrap);
    document.body.append(
      element(
        "header",
        {},
        element("h1", {}, "Review"),
        documents,
        element("span", { className: "end" }, this.status, save),
      ),
      element("p", { className: "warning", hidden: !data.fault }, element("bdi", {}, data.fault)),
      this.storageWarning,
      this.panes,
      this.message,
      element(
        "footer",
        {},
        previous,
        next,
        later,
        finish,
        vouch,
        reopen,
        putOff,
        ofSource,
        element("p", { className: "help" }, HELP),
      ),
    );
    addEventListener("beforeunload", (event) => {
      if (this.store.hasFailed && this.hasUnsaved) event.preventDefault();
    });
    addEventListener("input", () => {
      this.hasUnsaved = true;
      this.storageWarning.hidden = !this.store.hasFailed;
    });
    this.storageWarning.hidden = true;
    if (this.listings.length === 0)
      document.body.replaceChildren(element("p", { className: "message" }, "There is nothing to check."));
    // After a reload, the reviewer is where they were.
    const last = this.listings.findIndex(({ entry }) => entry.key === history.state);
    this.open(last >= 0 ? last : (this.nextUnfinished(-1) ?? 0));
  }

  /** @type {(listing: Listing) => Review} */
  reviewOf(listing) {
    const { plan } = listing.entry;
    const known = this.plans.get(plan) ?? new Plan(this.data.plans[plan ?? -1]);
    this.plans.set(plan, known);
    return new Review(listing, known);
  }

  /** @type {(index: number) => void} */
  open(index) {
    if (!this.listings[index]) return;
    const review = this.reviewOf(this.listings[index]);
    const source = new SourceView(review, (part) => fields.goTo(part));
    const fields = new FieldsView(review, source, { changed: () => this.changed(), done: () => this.goOn() });
    [this.index, this.picker.list.selectedIndex, this.shown] = [index, index, { review, fields, source }];
    history.replaceState(review.listing.entry.key, "");
    this.panes.replaceChildren(fields.box, source.box, source.paper?.box ?? "");
    this.say("");
    this.picker.refresh();
    this.refresh();
    if (document.activeElement !== this.picker.list) fields.goTo(review.openTasks()[0] ?? review.parts.root);
  }

  changed() {
    this.hasUnsaved = true;
    this.say("");
    this.refresh();
  }

  changedElsewhere() {
    if (this.shown?.review.isStale) this.open(this.index);
    this.picker.refresh();
    this.refresh();
  }

  refresh() {
    if (!this.shown) return;
    const [{ review, fields, source }, { buttons }] = [this.shown, this];
    const { isFinished, hasEdits } = review.listing;
    const [finished, open] = [this.listings.filter((one) => one.isFinished).length, review.openTasks().length];
    fields.refresh();
    const here = isFinished ? "This one is finished." : `${counted(open, "open doubt")} here.`;
    this.status.textContent = `${finished} of ${this.listings.length} finished. ${here}`;
    this.storageWarning.hidden = !this.store.hasFailed;
    // A label must rest on something that a person looked at.
    const hasSomethingToSettle = hasEdits || review.parts.tasks.some((task) => task.isAsked);
    buttons.finish.hidden = isFinished || review.needsWholeCheck || !hasSomethingToSettle;
    buttons.vouch.hidden = buttons.putOff.hidden = isFinished;
    buttons.reopen.hidden = !isFinished;
    buttons.finish.classList.toggle("primary", open === 0);
    buttons.vouch.classList.toggle("primary", open === 0 && buttons.finish.hidden);
    buttons.next.disabled = buttons.previous.disabled = isFinished || !review.parts.tasks.some((task) => task.isAsked);
    buttons.later.disabled = isFinished || open === 0;
    buttons.save.disabled = finished === 0;
    const showsPaper = this.showsImages && source.paper !== undefined;
    buttons.view.hidden = !source.paper;
    buttons.view.firstChild?.replaceWith(showsPaper ? "Text" : "Image");
    source.box.hidden = this.wrap.hidden = showsPaper;
    this.zoom.hidden = !showsPaper;
    if (source.paper) source.paper.box.hidden = !showsPaper;
  }

  /** @type {(message: string) => void} */
  say(message) {
    this.message.textContent = message;
  }

  switchView() {
    this.showsImages = !this.showsImages;
    this.refresh();
    this.shown?.source.reveal();
  }

  /** @type {(step: 1 | -1) => void} Forward it passes the settled ones, and backward it leads to them too. */
  goToDoubt(step) {
    if (!this.shown) return;
    const { review, fields } = this.shown;
    const tasks = review.parts.tasks.filter((task) => task.isAsked);
    const from = fields.task ? tasks.indexOf(fields.task) : -1;
    const inTurn = [...tasks.slice(from + 1), ...tasks.slice(0, from + 1)];
    const next =
      step > 0
        ? (inTurn.find((task) => review.isOpen(task)) ?? inTurn[0])
        : inTurn.at(from < 0 || tasks.length < 2 ? -1 : -2);
    if (next) fields.goTo(next);
  }

  putOffDoubt() {
    if (this.shown?.fields.task) this.shown.review.putOff(this.shown.fields.task);
    this.goOn();
  }

  /** To the next open doubt, or else to the button that finishes. */
  goOn() {
    this.changed();
    const [next] = this.shown?.review.openTasks() ?? [];
    if (next) this.shown?.fields.goTo(next);
    else if (!this.buttons.finish.hidden) this.buttons.finish.focus();
    else this.shown?.fields.goTo(this.shown.review.parts.root);
  }

  /** @type {(standing: "checked" | "whole") => void} */
  finish(standing) {
    if (!this.shown || performance.now() - this.finishedAt < LEAST_MILLISECONDS) return;
    const { review, fields } = this.shown;
    const [label, open] = [new Label(review), review.openTasks()];
    const fault = label.fault();
    if (fault) fields.complain(...fault);
    else if (open.length > 0) {
      fields.goTo(open[0]);
      this.say(`Not finished: ${counted(open.length, "doubt")} still open. Settle each, or put the document off.`);
    } else if (review.reply.error && label.isEmpty)
      this.say("Not finished: no field has a value. Fill them in, or put the document off.");
    else if (standing === "whole" && fields.unseen > 0)
      this.say(`Not finished: ${counted(fields.unseen, "row")} further down, which you have not seen.`);
    else this.leave(standing);
  }

  /** @type {(standing: "checked" | "whole" | "later") => void} */
  leave(standing) {
    this.listings[this.index].standing = standing;
    [this.finishedAt, this.hasUnsaved] = [performance.now(), true];
    const next = this.nextUnfinished(this.index);
    this.open(next ?? this.index);
    if (next !== undefined) return;
    this.say("All documents are finished. Save the labels.");
    this.buttons.save.focus();
  }

  reopen() {
    if (performance.now() - this.finishedAt < LEAST_MILLISECONDS) return;
    this.listings[this.index].standing = "open";
    this.finishedAt = performance.now();
    this.open(this.index);
  }

  /** @type {(after: number) => number | undefined} Those that were put off come last. */
  nextUnfinished(after) {
    const indices = [...this.listings.keys()];
    const inTurn = [...indices.slice(after + 1), ...indices.slice(0, after + 1)];
    return ["open", "later"]
      .map((wanted) => inTurn.find((index) => this.listings[index].standing === wanted))
      .find((index) => index !== undefined);
  }

  saveLabels() {
    this.store.reload();
    const finished = this.listings.filter((listing) => listing.isFinished);
    const lines = finished.map((listing) => new Label(this.reviewOf(listing)).line());
    element("a", {
      href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })),
      download: "labels.jsonl",
    }).click();
    for (const listing of finished) listing.set("saved", "1");
    const begun = this.listings.filter((listing) => !listing.isFinished && listing.hasEdits).length;
    this.hasUnsaved = begun > 0;
    this.changedElsewhere();
    const rest = begun > 0 ? ` Not in the file: ${counted(begun, "document")} with edits, but not finished.` : "";
    this.say(`Saved ${counted(finished.length, "label")}.${rest}`);
  }
}

new App(JSON.parse(document.getElementById("data")?.textContent ?? ""));
