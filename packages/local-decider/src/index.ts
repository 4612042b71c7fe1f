export { askLocal, type LocalAnswers } from "./ask.ts";
export { guessCategory } from "./category.ts";
export { type DeciderModel, parseDeciderModel } from "./model.ts";
