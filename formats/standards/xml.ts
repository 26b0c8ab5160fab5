import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { InputError } from "../../core/errors.ts";

const MAX_XML_DEPTH = 64;

/** The root element. The parser never expands a declared entity, nor fetches anything. */
export function readXml(text: string): XmlElement {
  const prolog = text.slice(0, text.search(/<[^!?]/));
  if (prolog.includes("<!DOCTYPE")) {
    throw new InputError("the XML has a DOCTYPE, which could declare entities. QTI results need none: remove it.");
  }
  const tooDeep = `the XML is nested over ${MAX_XML_DEPTH} deep.`;
  try {
    const root = parseXml(text.trimStart()).root as XmlElement;
    let level = [root];
    for (let depth = 0; depth < MAX_XML_DEPTH && level.length > 0; depth++)
      level = level.flatMap((one) => children(one));
    if (level.length > 0) throw new InputError(tooDeep);
    return root;
  } catch (error) {
    // The parser recurses, so very deep nesting ends in a stack overflow within milliseconds.
    if (error instanceof RangeError) throw new InputError(tooDeep);
    // The lines after the first quote the document.
    if (error instanceof XmlError)
      throw new InputError(`this is not well-formed XML: ${error.message.split("\n")[0]}.`);
    throw error;
  }
}

export const localName = ({ name }: XmlElement): string => name.slice(name.indexOf(":") + 1);

/** The namespace of a root element, which can only have declared it itself. */
export function rootNamespace({ name, attributes }: XmlElement): string | undefined {
  return attributes[name.includes(":") ? `xmlns:${name.slice(0, name.indexOf(":"))}` : "xmlns"];
}

export function children(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const elements = parent?.children.filter((node) => node instanceof XmlElement) ?? [];
  return name === undefined ? elements : elements.filter((element) => localName(element) === name);
}
