import type { AnyDesc, DescExtension, DescFile } from "@bufbuild/protobuf";

type Declaration = Exclude<AnyDesc, DescFile | DescExtension>;

/** The comment above a declaration, as one line of Markdown. */
export function commentOf(declaration: Declaration): string {
  const path = pathOf(declaration).join();
  const { file } = "file" in declaration ? declaration : declaration.parent;
  const location = file.proto.sourceCodeInfo?.location.find((one) => one.path.join() === path);
  const comment = location?.leadingComments.replaceAll(/\s+/g, " ").trim() ?? "";
  return comment.replaceAll(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
}

/** Returns a declaration's source location path: pairs of a field number from descriptor.proto and an index. */
function pathOf(one: Declaration): number[] {
  switch (one.kind) {
    case "service":
      return [6, one.file.proto.service.indexOf(one.proto)];
    case "rpc":
      return [...pathOf(one.parent), 2, one.parent.proto.method.indexOf(one.proto)];
    case "message":
      return one.parent
        ? [...pathOf(one.parent), 3, one.parent.proto.nestedType.indexOf(one.proto)]
        : [4, one.file.proto.messageType.indexOf(one.proto)];
    case "field":
      return [...pathOf(one.parent), 2, one.parent.proto.field.indexOf(one.proto)];
    case "oneof":
      return [...pathOf(one.parent), 8, one.parent.proto.oneofDecl.indexOf(one.proto)];
    case "enum":
      return one.parent
        ? [...pathOf(one.parent), 4, one.parent.proto.enumType.indexOf(one.proto)]
        : [5, one.file.proto.enumType.indexOf(one.proto)];
    case "enum_value":
      return [...pathOf(one.parent), 2, one.parent.proto.value.indexOf(one.proto)];
  }
}
