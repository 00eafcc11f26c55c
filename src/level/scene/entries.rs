//! Splitting a large scene file between its entries (its views and lights). Parsed TOML takes about a hundred times the
//! memory of its text, so a file is parsed a few entries at a time.

use crate::level::limits::has_room;
use toml_parser::Source;
use toml_parser::lexer::{Lexer, Token, TokenKind};

/// A batch ends at the first new entry after this much text.
const BATCH_BYTES: usize = 1 << 18;
/// A light has about 40 keys, numbers and brackets. This allows a table with a key for each of 80,000 materials.
const MAX_ENTRY_TOKENS: usize = 1 << 18;
/// What toml_edit needs at most for a blank, a comment or a line end, and for any other token.
const BLANK_BYTES: u64 = 100;
const TOKEN_BYTES: u64 = 300;

/// Whole entries, as a TOML document of their own.
pub(crate) struct EntryBatch {
    pub text: String,
    /// Where it starts in the file.
    pub start: usize,
    /// Whether its last inline list goes on in the next batch.
    pub ends_in_list: bool,
}

/// Why a file is not even parsed.
pub(crate) struct TooLarge {
    pub start: usize,
    pub cause: &'static str,
}

pub(crate) struct EntryBatches<'a> {
    text: &'a str,
    tokens: Lexer<'a>,
    /// Where the next batch starts, unless the file has ended.
    start: Option<usize>,
    /// How many brackets and braces are open.
    depth: usize,
    /// Where the last line that was not within brackets starts.
    line_start: usize,
    /// The `key = [` of the inline list that is open, which the next batch repeats.
    list_opening: &'a str,
    /// The kind of the last token that was not a blank, a comment or a line end.
    previous: TokenKind,
}

impl<'a> EntryBatches<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = Source::new(text).lex();
        Self { text, tokens, start: Some(0), depth: 0, line_start: 0, list_opening: "", previous: TokenKind::Eof }
    }

    /// Follows the nesting, and says whether the token starts an entry: `[[`, or a `{` in a list.
    fn starts_entry(&mut self, token: Token) -> bool {
        let (kind, at) = (token.kind(), token.span().start());
        let starts_entry = match (self.depth, self.previous, kind) {
            (0, TokenKind::Equals, TokenKind::LeftSquareBracket) => {
                self.list_opening = &self.text[self.line_start..=at];
                false
            }
            (0, _, TokenKind::LeftSquareBracket) => self.text[at..].starts_with("[["),
            (1, TokenKind::Comma, TokenKind::LeftCurlyBracket) => !self.list_opening.is_empty(),
            _ => false,
        };
        match kind {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => self.depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.depth == 0 {
            self.list_opening = "";
        }
        self.previous = kind;
        starts_entry
    }
}

impl<'a> Iterator for EntryBatches<'a> {
    type Item = Result<EntryBatch, TooLarge>;

    fn next(&mut self) -> Option<Self::Item> {
        let (start, opening) = (self.start.take()?, self.list_opening);
        let (mut memory, mut entry_tokens) = (0, 0);
        while let Some(token) = self.tokens.next() {
            memory += memory_to_parse(token);
            let at = token.span().start();
            if is_blank(token) {
                if token.kind() == TokenKind::Newline && self.depth == 0 {
                    self.line_start = token.span().end();
                }
            } else if !self.starts_entry(token) {
                entry_tokens += 1;
                if entry_tokens > MAX_ENTRY_TOKENS {
                    let cause = "this entry has far more values than any view or light; is this a scene file?";
                    return Some(Err(TooLarge { start: at, cause }));
                }
            } else if at - start < BATCH_BYTES {
                entry_tokens = 0;
            } else {
                self.start = Some(at);
                break;
            }
        }
        if !has_room(memory) {
            return Some(Err(TooLarge { start, cause: "there is not enough memory to read this scene file" }));
        }
        let body = &self.text[start..self.start.unwrap_or(self.text.len())];
        let ends_in_list = self.start.is_some() && !self.list_opening.is_empty();
        let text = [opening, body, if ends_in_list { "]" } else { "" }].concat();
        Some(Ok(EntryBatch { text, start, ends_in_list }))
    }
}

fn is_blank(token: Token) -> bool {
    matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment | TokenKind::Newline)
}

pub(crate) fn memory_to_parse(token: Token) -> u64 {
    if is_blank(token) { BLANK_BYTES } else { TOKEN_BYTES }
}
