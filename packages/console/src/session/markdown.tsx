// biome-ignore-all lint/suspicious/noArrayIndexKey: a token is identified only by its position
import { Lexer, type MarkedToken, type Token } from "marked";
import { Fragment, memo, type ReactNode } from "react";

/**
 * Matches text that is too costly to parse, which is shown unformatted. The lexer recurses into nested quotes and
 * lists, and searches ahead from each emphasis mark.
 */
const TOO_INTRICATE = /^[>\s*+\-\d.]{200}|(?:[*_[][^*_[\n]{0,20}){500}/m;

/** Renders a model's Markdown. The text is never parsed as HTML: tags stay text, and an image becomes a link. */
export const Markdown = memo(({ text }: { text: string }) => {
  if (TOO_INTRICATE.test(text)) return <p className="text">{text}</p>;
  return <div className="markdown">{all(Lexer.lex(text, { gfm: true, breaks: true }))}</div>;
});

export function ExternalLink({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function all(tokens: readonly Token[]): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{one(token as MarkedToken)}</Fragment>);
}

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    // Render a paragraph, so that a message's headings stay out of the page's own heading outline.
    case "heading":
      return <p className="heading">{all(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{all(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{all(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <table>
          <thead>
            <tr>
              {token.header.map((cell, index) => (
                <th key={index}>{all(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    case "code":
      return <pre className="verbatim">{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      return <em>{all(token.tokens)}</em>;
    case "del":
      return <del>{all(token.tokens)}</del>;
    case "link":
      return <ExternalLink href={token.href}>{all(token.tokens)}</ExternalLink>;
    case "image":
      return <ExternalLink href={token.href}>[image: {token.text || token.href}]</ExternalLink>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "space":
      return null;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? all(token.tokens) : token.raw;
    default:
      return <span className="text">{token.raw}</span>;
  }
}
