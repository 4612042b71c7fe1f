/** What a phrase says about a message. Each language lists its phrases for every cue. */
export type Cue =
  /** Design, diagnosis, proof: hard whatever the subject. */
  | "hardWork"
  /** Hard to work on, though easy to define or to mention. */
  | "hardSubject"
  /** Something misbehaves, and the message does not say why. */
  | "symptom"
  /** Makes or weighs something, of a size that the rest of the message tells. */
  | "openWork"
  /** Much work to make or to change, though not to ask about. */
  | "largeThing"
  /** Reaches across a whole system, or must hold under constraints. */
  | "breadth"
  /** A small job with a known method. */
  | "smallJob"
  /** A job done to a text, whose own words then say nothing about the difficulty. */
  | "textJob"
  /** Announces the text that such a job is done to. */
  | "material"
  /** Asks for a fact or a definition. */
  | "lookup"
  /** Usually part of an everyday request, but no proof of one. */
  | "routine"
  | "greeting"
  | "praise"
  /** Agrees to whatever was proposed. */
  | "assent"
  /** Asks for more of the same work. */
  | "resume"
  /** Says that the last answer missed. */
  | "rejection"
  /** A rejection only when it is about all that the message says: "wrong", but not "I got the wrong size". */
  | "complaint"
  /** Points back at earlier work. */
  | "reference"
  | "newTopic"
  /** Makes what follows a supposition or a question: "if that's wrong". */
  | "supposition"
  /** Carries no meaning of its own, or hides a shorter phrase that would mislead. */
  | "filler";
