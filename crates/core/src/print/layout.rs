//! Line breaking: a group goes on one line if it fits, and otherwise breaks at each of its gaps.

const WIDTH: usize = 100;

/// Indentation stops here, so that the text of a deep expression stays linear in size.
const DEEPEST_INDENT: usize = 80;

enum Token {
    Text(String),
    /// A line break, or this text if the group fits.
    Gap(&'static str),
    Open {
        indent: usize,
        width: usize,
    },
    Close,
}

#[derive(Default)]
pub(super) struct Layout {
    tokens: Vec<Token>,
    /// The length of everything so far, on one line.
    length: usize,
    /// Each open group's token, and the length before it.
    open: Vec<(usize, usize)>,
}

impl Layout {
    pub fn text(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.length += text.chars().count();
        self.tokens.push(Token::Text(text));
    }

    pub fn gap(&mut self, unbroken: &'static str) {
        self.length += unbroken.len();
        self.tokens.push(Token::Gap(unbroken));
    }

    /// Starts a group whose lines are indented so much more than those around it.
    pub fn open(&mut self, indent: usize) {
        self.open.push((self.tokens.len(), self.length));
        self.tokens.push(Token::Open { indent, width: 0 });
    }

    pub fn close(&mut self) {
        if let Some((token, start)) = self.open.pop()
            && let Token::Open { width, .. } = &mut self.tokens[token]
        {
            *width = self.length - start;
        }
        self.tokens.push(Token::Close);
    }

    pub fn render(&self, one_line: bool) -> String {
        let (mut output, mut column) = (String::new(), 0);
        // The indentation of each enclosing group, and whether it fits.
        let mut groups = vec![(0, one_line)];
        let mut line_indent = 0;
        for token in &self.tokens {
            let (indent, fits) = groups[groups.len() - 1];
            match token {
                Token::Text(text) => {
                    output += text;
                    column += text.chars().count();
                }
                Token::Gap(unbroken) if fits => {
                    output += unbroken;
                    column += unbroken.len();
                }
                Token::Gap(_) => {
                    output.push('\n');
                    output.extend(std::iter::repeat_n(' ', indent));
                    (column, line_indent) = (indent, indent);
                }
                Token::Open { indent: more, width } => groups.push((
                    (line_indent + more).min(DEEPEST_INDENT),
                    fits || column + width <= WIDTH,
                )),
                Token::Close => drop(groups.pop()),
            }
        }
        output
    }
}
