/** What a phrase says about a message. Each language lists its phrases for every cue. */
export type Cue =
  /** Design, diagnosis or proof: work that is hard whatever the subject. */
  | "hardWork"
  /** A subject that is hard to work on, though easy to define or to mention. */
  | "hardSubject"
  /** Something misbehaves, and the message does not say why. */
  | "symptom"
  /** Asks to make or evaluate something. The rest of the message shows how large the job is. */
  | "openWork"
  /** Something that takes much work to make or to change, though not to ask about. */
  | "largeThing"
  /** Work that spans a whole system, or must meet constraints. */
  | "breadth"
  /** A small job with a known method. */
  | "smallJob"
  /** A job on a given text, such as translation. The words of that text say nothing about the difficulty. */
  | "textJob"
  /** Introduces the text that a `textJob` applies to. */
  | "material"
  /** Asks for a fact or a definition. */
  | "lookup"
  /** Usually part of an everyday request, but does not prove that the request is one. */
  | "routine"
  | "greeting"
  | "praise"
  /** Agrees to whatever was proposed. */
  | "assent"
  /** Asks for more of the same work. */
  | "resume"
  /** Says that the last answer was wrong or unhelpful. */
  | "rejection"
  /** Counts as a rejection only if the message says little else: "wrong" does, but "I got the wrong size" does not. */
  | "complaint"
  /** Points back at earlier work. */
  | "reference"
  | "newTopic"
  /** Makes what follows a supposition or a question: "if that's wrong". */
  | "supposition"
  /** Has no meaning of its own, or masks a shorter phrase that would mislead, as "no problem" masks "no". */
  | "filler";
