//! What a page of Markdown has that can be tested.

use super::{ROOT, read};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::{fs, path::Path};

#[derive(Default)]
pub struct Page {
    /// From the root of the repository.
    pub path: String,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    /// Its headings, as a link names them.
    pub anchors: Vec<String>,
}

pub struct Block {
    pub line: usize,
    /// What follows the opening fence, up to any `$`.
    pub words: String,
    /// What follows that.
    command: Option<String>,
    pub text: String,
}

impl Block {
    /// What it gives to the shell.
    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        (self.words == "sh").then_some(&*self.text).into_iter().chain(self.command.as_deref())
    }
}

impl Page {
    pub fn all() -> Vec<Page> {
        let entries = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
        let paths = entries.map(|it| format!("docs/{}", it.unwrap().file_name().display()));
        let paths = paths.filter(|it| it.ends_with(".md")).chain(["README.md".into()]);
        paths.map(|path| Page::parse(&path, &read(&path))).collect()
    }

    pub fn parse(path: &str, markdown: &str) -> Page {
        let mut page = Page { path: path.into(), ..Page::default() };
        let (mut label, mut text) = (String::new(), String::new());
        for (event, range) in Parser::new(markdown).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (label, text) = (info.into_string(), String::new());
                }
                Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => {
                    (label, text) = Default::default();
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::End(TagEnd::CodeBlock) => {
                    let mut parts = label.splitn(2, " $ ").map(String::from);
                    page.blocks.push(Block {
                        line: markdown[..range.start].matches('\n').count() + 1,
                        words: parts.next().unwrap_or_default(),
                        command: parts.next(),
                        text: text.clone(),
                    });
                }
                Event::End(TagEnd::Heading(_)) => {
                    text.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                    page.anchors.push(text.to_lowercase().replace(' ', "-"));
                }
                _ => {}
            }
        }
        page
    }
}
