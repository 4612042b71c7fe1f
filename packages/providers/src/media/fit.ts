import type { Candidate } from "@turnpike/contracts/attempt";
import { type Media, Role } from "@turnpike/contracts/message";
import { isForModels } from "@turnpike/contracts/parts";
import { isUnreadable } from "@turnpike/media";
import { Converter } from "@turnpike/media/converter";
import { countTokens } from "@turnpike/tokens";
import { type CallToPrepare, type Ineligible, type Prepared, prepare } from "../prepare.ts";
import { UnsupportedContent } from "../protocol.ts";
import type { Target } from "../target.ts";
import { type Attachment, attachmentsOf, nameOf, noteOf, withSent } from "./attachments.ts";
import { headingOf } from "./document-text.ts";
import { limitsOf, type MediaLimits } from "./limits.ts";
import { bodyWithSent } from "./pass-through.ts";
import { roomForDocuments, startWithin, tokensBesideDocuments } from "./text-room.ts";

interface FittedMedia {
  /** The call as this candidate gets it. */
  readonly call: CallToPrepare;
  /** "image" and "file", if one of the client's was converted or left out. */
  readonly changed: readonly string[];
  /** It sends a file that is not from the latest message, which a second try could leave out. */
  readonly hasEarlierFiles: boolean;
}

export interface FitOptions {
  /** The call's candidates that could be called, this one included. */
  readonly targets: readonly Target[];
  /** The provider has refused some file, so only those of the latest message are sent. */
  readonly latestOnly: boolean;
}

/** A page that is sent as a PDF is billed as its text and as an image. */
const TOKENS_PER_PDF_PAGE = 2500;
/** PDFs leave this much of a request's size to each image. */
const MIN_IMAGE_BYTES = 128 * 1024;
/** Stands in for the window of a model that nothing is known of. */
const LARGEST_WINDOW_TOKENS = 2_000_000;
/** Less of a document than this is not worth showing. */
const MIN_DOCUMENT_TOKENS = 100;

export interface PreparedWithMedia
  extends Prepared,
    Pick<FittedMedia, "hasEarlierFiles">,
    Pick<FitOptions, "latestOnly"> {}

/** Fits a call's files to one candidate, and builds its HTTP request. */
export async function prepareWithMedia(
  call: CallToPrepare,
  candidate: Candidate,
  target: Target,
  options: FitOptions,
): Promise<PreparedWithMedia | Ineligible> {
  const fitted = await fitMedia(call, target, options);
  if ("reason" in fitted) return fitted;
  const prepared = prepare(fitted.call, candidate, target, fitted.changed);
  return { ...prepared, hasEarlierFiles: fitted.hasEarlierFiles, latestOnly: options.latestOnly };
}

/**
 * Fits a call's files to one candidate: images to its limits, and documents to text where it cannot take them. What
 * cannot be fitted becomes a note, unless the turn needs it, in which case the candidate is not eligible.
 */
async function fitMedia(call: CallToPrepare, target: Target, options: FitOptions): Promise<FittedMedia | Ineligible> {
  try {
    return await new MediaFit(call, target, options).run();
  } catch (error) {
    if (error instanceof UnsupportedContent) return { reason: `it cannot take ${error.message}` };
    throw error;
  }
}

class MediaFit {
  readonly #call: CallToPrepare;
  readonly #target: Target;
  readonly #options: FitOptions;
  readonly #limits: MediaLimits;
  readonly #converter: Converter;
  /** A gateway's client owns its history and can act on an error, so it gets one where a session would get a note or a cut. */
  readonly #isGateway: boolean;

  constructor(call: CallToPrepare, target: Target, options: FitOptions) {
    this.#call = call;
    this.#target = target;
    this.#options = options;
    this.#limits = limitsOf(target);
    this.#converter = new Converter(call.address ?? { tenant: "", sessionId: "" });
    this.#isGateway = call.original !== undefined;
  }

  async run(): Promise<FittedMedia | Ineligible> {
    const { request, original } = this.#call;
    const { info } = this.#target;
    const all = attachmentsOf(request.messages, this.#isGateway);
    const open = all.filter((file) => this.#admit(file));
    const images = this.#withinCount(open.filter(({ kind }) => kind === "image"));
    const documents = open.filter(({ kind, data }) => data && kind !== "image");
    const restTokens = tokensBesideDocuments(request, images.length);
    const used = await this.#fitDocuments(documents, restTokens, images.length * MIN_IMAGE_BYTES);
    if (!used) return { reason: "the text of the request's documents exceeds its window", overflow: true };
    await this.#fitImages(images, this.#limits.maxBytes - used.pdfBytes);

    // A session's estimate may hold a larger model's count of whole documents, of which this one gets only a part.
    const isOfLargerCopy =
      !this.#isGateway && documents.length > 0 && request.inputTokens > info.contextWindow - info.maxTokens;
    const inputTokens = isOfLargerCopy
      ? restTokens + used.textTokens + used.pdfPages * TOKENS_PER_PDF_PAGE
      : Math.max(request.inputTokens, restTokens + used.textTokens);
    let changed = all.filter(({ sent }) => sent !== undefined);
    let call = { ...this.#call, request: { ...request, messages: withSent(request.messages, all), inputTokens } };
    if (original && this.#isPassedThrough() && changed.length > 0) {
      call = { ...call, original: { ...original, body: bodyWithSent(original, all) } };
    }
    // A text file's text is no change to it.
    changed = changed.filter(({ media }) => !media.mimeType.startsWith("text/"));
    return {
      call,
      changed: [...new Set(changed.map(({ kind }) => (kind === "image" ? "image" : "file")))],
      hasEarlierFiles: all.some(({ isLatest, sent }) => !isLatest && typeof sent !== "string"),
    };
  }

  /** Settles a file that needs no conversion, and returns whether it is still to be fitted. */
  #admit(file: Attachment): boolean {
    const { kind, data, media, role, isLatest } = file;
    // The client may know of a type that its provider takes.
    const isForeign = kind === "audio" || (kind === "document" && !isForModels(media.mimeType));
    if (this.#isGateway && isForeign && (kind === "audio" || this.#isPassedThrough())) return false;
    if (role !== Role.USER && role !== Role.TOOL) {
      return !this.#isGateway && this.#note(file, "only users and tools can attach files");
    }
    const isReadAsText = data && (kind === "pdf" || kind === "document");
    if (isReadAsText) return true;
    if (this.#options.latestOnly && !isLatest) return this.#note(file, "the provider refused an earlier file");
    const takes = (limits: MediaLimits) => {
      if (kind === "image") return data ? limits.images : limits.imageUrls;
      return kind === "pdf" ? limits.pdfUrls : kind === "audio" && limits.audio && /wav|mp3|mpeg/.test(media.mimeType);
    };
    if (takes(this.#limits)) return kind === "image";
    // Few models are known to take audio, so the provider has the last word on a new recording.
    if (kind === "audio" && isLatest) return false;
    const what = kind === "audio" ? "audio" : kind === "image" ? "images" : "documents";
    const lacked = data || (kind === "image" && !this.#limits.images) ? what : `${what} by URL`;
    if (this.#isNeeded(file) || this.#isForAnother(file, takes)) throw new UnsupportedContent(lacked);
    return this.#note(file, `this model does not take ${lacked}`);
  }

  #isPassedThrough(): boolean {
    return this.#call.original?.protocol === this.#target.endpoint.protocol;
  }

  /** Whether the call fails rather than go on without the file. Such a file is never one that a session is left with. */
  #isNeeded({ isLatest, isInTurn, role }: Attachment): boolean {
    return isLatest || (this.#isGateway && isInTurn && role === Role.USER);
  }

  /** Whether the file is of this turn, and another candidate could be shown it. */
  #isForAnother({ isInTurn }: Attachment, takes: (limits: MediaLimits) => boolean): boolean {
    return isInTurn && !takes(this.#limits) && this.#options.targets.some((target) => takes(limitsOf(target)));
  }

  #note(file: Attachment, reason: string): false {
    file.sent = noteOf(file, reason);
    return false;
  }

  /** Runs a conversion. A file that cannot be read becomes a note, or an error for the client that has just sent it. */
  async #convert(file: Attachment, convert: (data: Uint8Array) => Promise<void>): Promise<void> {
    this.#call.signal.throwIfAborted();
    try {
      if (file.data) await convert(file.data);
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      const reason = file.data?.length === 0 ? "it is empty" : error.reason;
      // A model that takes PDFs can read a scan.
      const isForAnother = file.kind === "pdf" && this.#isForAnother(file, ({ pdf }) => pdf);
      if (isForAnother || (this.#isGateway && this.#isNeeded(file))) {
        throw new UnsupportedContent(`${nameOf(file)}: ${reason}`);
      }
      this.#note(file, reason);
    }
  }

  /** Leaves out the oldest images beyond the limit. They go several at a time, so that the prompt cache holds between. */
  #withinCount(images: readonly Attachment[]): Attachment[] {
    const { maxImages } = this.#limits;
    const needed = images.filter((image) => this.#isNeeded(image));
    if (needed.length > maxImages) throw new UnsupportedContent(`more than ${maxImages} images`);
    const batch = Math.ceil(maxImages / 4);
    const count = Math.ceil(Math.max(0, images.length - maxImages) / batch) * batch;
    for (const image of images.filter((image) => !this.#isNeeded(image)).slice(0, count)) {
      this.#note(image, `this model takes only ${maxImages} images at once`);
    }
    return images.filter(({ sent }) => sent === undefined);
  }

  async #fitImages(images: readonly Attachment[], roomBytes: number): Promise<void> {
    const { image, manyImages } = this.#limits;
    const maxSide = manyImages && images.length > manyImages.above ? manyImages.maxSide : image.maxSide;
    const fitAll = async (maxBytes: number) => {
      let total = 0;
      for (const file of images) {
        await this.#convert(file, async (data) => {
          const fitted = await this.#converter.image(data, { ...image, maxSide, maxBytes });
          file.sent = changedMedia(file, fitted.mimeType, fitted.data);
          total += fitted.data.length;
        });
      }
      return total;
    };
    const expected = images.reduce((sum, { data }) => sum + Math.min(data?.length ?? 0, image.maxBytes), 0);
    if (expected <= roomBytes && (await fitAll(image.maxBytes)) <= roomBytes) return;
    // An image's share is a power of two, so that one more image seldom changes the others.
    await fitAll(Math.min(image.maxBytes, 2 ** Math.floor(Math.log2(roomBytes / images.length))));
  }

  /**
   * The newest document has the first claim on the window, and on the pages and bytes that a request may have as PDF.
   * Returns what they use, or undefined if a client's documents, which are never cut, cannot fit.
   */
  async #fitDocuments(documents: readonly Attachment[], restTokens: number, imageBytes: number) {
    const { pdf, maxPdfPages, maxBytes } = this.#limits;
    const { assumed, contextWindow } = this.#target.info;
    const maxTokens = assumed ? LARGEST_WINDOW_TOKENS : contextWindow;
    let room = this.#isGateway ? Infinity : roomForDocuments(this.#target.info, restTokens);
    const used = { pdfBytes: 0, pdfPages: 0, textTokens: 0 };
    for (const file of documents.toReversed()) {
      await this.#convert(file, async (data) => {
        if (file.kind === "pdf" && pdf && (file.isLatest || !this.#options.latestOnly)) {
          const { pages, isEncrypted } = await this.#converter.pdfFacts(data);
          const fits = used.pdfPages + pages <= maxPdfPages && used.pdfBytes + data.length + imageBytes <= maxBytes;
          if (fits && !isEncrypted && pages * TOKENS_PER_PDF_PAGE <= room) {
            used.pdfPages += pages;
            used.pdfBytes += data.length;
            room -= pages * TOKENS_PER_PDF_PAGE;
            file.sent = changedMedia(file, "application/pdf", data);
            return;
          }
        }
        file.sent = await this.#textOf(file, data, room);
        const tokens = countTokens(file.sent);
        used.textTokens += tokens;
        room -= tokens;
      });
      if (this.#isGateway && used.textTokens > maxTokens) return undefined;
    }
    return used;
  }

  async #textOf(file: Attachment, data: Uint8Array, room: number): Promise<string> {
    if (room < MIN_DOCUMENT_TOKENS) return noteOf(file, "later documents fill this model's window");
    const { markdown, isCut } = await this.#converter.attachedText(data, file.media.mimeType);
    const shown = startWithin(room, markdown);
    const text = headingOf(file.media) + shown;
    if (!isCut && shown.length === markdown.length) return text;
    const whole = `${isCut ? "over " : ""}${markdown.length}`;
    return `${text}\n[Only the first ${shown.length} of ${whole} characters fit this model's window.]`;
  }
}

/** The file with this type and content, or undefined if it has them already. */
function changedMedia({ media, data: given }: Attachment, mimeType: string, data: Uint8Array): Media | undefined {
  if (data === given && mimeType === media.mimeType) return undefined;
  return { ...media, mimeType, source: { $case: "data", value: data } };
}
