export { startProjector } from "./projector.ts";
