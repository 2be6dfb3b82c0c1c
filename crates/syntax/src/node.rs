//! The cell that trees are made of.

use kikori_diagnostic::{Span, deeper};
use std::{ops::Deref, rc::Rc};

/// A `T` with its place in the source. It is cheap to clone, and safe to drop at any depth.
#[derive(Debug)]
pub struct Node<T> {
    /// Present until the node is dropped.
    content: Option<Rc<T>>,
    /// Where it was written.
    pub span: Span,
}

impl<T> Node<T> {
    /// `content` at `span`.
    pub fn new(content: T, span: Span) -> Self {
        Self { content: Some(Rc::new(content)), span }
    }
}

impl<T> Clone for Node<T> {
    fn clone(&self) -> Self {
        Self { content: self.content.clone(), span: self.span }
    }
}

impl<T> Deref for Node<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.content.as_ref().expect("only `drop` empties a node")
    }
}

impl<T> Drop for Node<T> {
    fn drop(&mut self) {
        deeper(|| self.content = None);
    }
}
