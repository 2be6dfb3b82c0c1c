//! Haskell's handles: buffered UTF-8 text, with one writer or many readers for each file.

use super::{Streams, streams::is_interactive};
use crate::{Error, ErrorKind, error::Result};
use std::{
    collections::BTreeMap,
    fs::{self, OpenOptions},
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
};

const INPUT: i64 = 0;
const OUTPUT: i64 = 1;
const ERROR: i64 = 2;
const BLOCK: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Write,
    Append,
    ReadWrite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Buffering {
    None,
    Lines,
    Blocks,
}

struct File {
    name: String,
    /// The regular file that it locks.
    locked: Option<PathBuf>,
    reader: Option<BufReader<Box<dyn Read + Send>>>,
    writer: Option<Box<dyn Write + Send>>,
    unwritten: Vec<u8>,
    buffering: Buffering,
}

/// The open handles, by numbers that are never used again.
pub(crate) struct Files {
    open: BTreeMap<i64, File>,
    last: i64,
}

fn failure(subject: &str, cause: impl ToString) -> Error {
    ErrorKind::Io { subject: subject.into(), cause: cause.to_string() }.into()
}

impl File {
    fn new(name: &str, buffering: Buffering) -> Self {
        let (locked, reader, writer, unwritten) = Default::default();
        Self { name: name.into(), locked, reader, writer, unwritten, buffering }
    }

    fn flush(&mut self, number: i64) -> Result<()> {
        let Some(writer) = self.writer.as_mut().filter(|_| !self.unwritten.is_empty()) else {
            return Ok(());
        };
        let outcome = writer.write_all(&self.unwritten).and_then(|()| writer.flush());
        self.unwritten.clear();
        outcome.map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe if number == OUTPUT => ErrorKind::Exit(0).into(),
            _ => failure(&self.name, error),
        })
    }
}

impl Files {
    pub(crate) fn new(streams: Streams) -> Self {
        let buffering = if is_interactive() { Buffering::Lines } else { Buffering::Blocks };
        let reader = Some(BufReader::new(streams.input));
        let open = BTreeMap::from([
            (INPUT, File { reader, ..File::new("<stdin>", Buffering::Blocks) }),
            (OUTPUT, File { writer: Some(streams.output), ..File::new("<stdout>", buffering) }),
            (ERROR, File { writer: Some(streams.error), ..File::new("<stderr>", Buffering::None) }),
        ]);
        Self { open, last: ERROR }
    }

    #[inline]
    fn file(&mut self, number: i64) -> Result<&mut File> {
        self.open.get_mut(&number).ok_or_else(|| failure("illegal operation", "handle is closed"))
    }

    pub(super) fn open(&mut self, name: String, mode: Mode) -> Result<i64> {
        let regular = |name| fs::canonicalize(name).ok().filter(|path| path.is_file());
        let existing = regular(&name);
        let conflicts = |other: &File| {
            existing.is_some()
                && other.locked == existing
                && (mode != Mode::Read || other.writer.is_some())
        };
        if self.open.values().any(conflicts) {
            return Err(failure(&name, "resource busy (file is locked)"));
        }
        let opened = OpenOptions::new()
            .read(matches!(mode, Mode::Read | Mode::ReadWrite))
            .write(mode != Mode::Read)
            .create(mode != Mode::Read)
            .append(mode == Mode::Append)
            .truncate(mode == Mode::Write)
            .open(&name)
            .map_err(|error| failure(&name, error))?;
        let mut file = File::new(&name, Buffering::Blocks);
        file.locked = existing.or_else(|| regular(&name));
        if mode == Mode::ReadWrite {
            // Reading ahead would move the place of the next write.
            let twin = opened.try_clone().map_err(|error| failure(&name, error))?;
            file.reader = Some(BufReader::with_capacity(1, Box::new(twin)));
        }
        match mode {
            Mode::Read => file.reader = Some(BufReader::with_capacity(BLOCK, Box::new(opened))),
            _ => file.writer = Some(Box::new(opened)),
        }
        self.last += 1;
        self.open.insert(self.last, file);
        Ok(self.last)
    }

    pub(super) fn close(&mut self, number: i64) -> Result<()> {
        self.open.remove(&number).map_or(Ok(()), |mut file| file.flush(number))
    }

    pub(super) fn flush(&mut self, number: i64) -> Result<()> {
        self.file(number)?.flush(number)
    }

    /// Writes what waits in every buffer, and gives the first failure.
    pub(crate) fn flush_all(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for (&number, file) in &mut self.open {
            outcome = outcome.and(file.flush(number));
        }
        outcome
    }

    /// Keeps standard output in order with whatever else the process reads or writes.
    pub(crate) fn flush_output(&mut self) -> Result<()> {
        self.open.get_mut(&OUTPUT).map_or(Ok(()), |file| file.flush(OUTPUT))
    }

    pub(super) fn set_buffering(&mut self, number: i64, buffering: Buffering) -> Result<()> {
        self.file(number)?.buffering = buffering;
        self.flush(number)
    }

    pub(super) fn buffering_for_writing(&mut self, number: i64) -> Result<Buffering> {
        let file = self.file(number)?;
        let buffering = file.writer.is_some().then_some(file.buffering);
        buffering.ok_or_else(|| failure(&file.name, "handle is not open for writing"))
    }

    /// Even without buffering, text waits for the end of its line or for [`Files::end_write`].
    pub(super) fn write(&mut self, number: i64, text: &[u8]) -> Result<()> {
        let file = self.file(number)?;
        file.unwritten.extend_from_slice(text);
        let ends_line = text.ends_with(b"\n") && file.buffering != Buffering::Blocks;
        if ends_line || file.unwritten.len() >= BLOCK { self.write_out(number) } else { Ok(()) }
    }

    pub(super) fn end_write(&mut self, number: i64) -> Result<()> {
        if self.file(number)?.buffering == Buffering::None {
            self.write_out(number)
        } else {
            Ok(())
        }
    }

    fn write_out(&mut self, number: i64) -> Result<()> {
        if number == ERROR {
            self.flush_output()?;
        }
        self.flush(number)
    }

    /// Reads, once anything that a person may be waiting to see has been written.
    fn reading<T>(
        &mut self,
        number: i64,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let will_wait = |reader: &BufReader<_>| number == INPUT && reader.buffer().is_empty();
        if self.file(number)?.reader.as_ref().is_some_and(will_wait) {
            self.flush_output()?;
        }
        let file = self.file(number)?;
        file.flush(number)?;
        match &mut file.reader {
            Some(reader) => read(reader).map_err(|error| failure(&file.name, error)),
            None => Err(failure(&file.name, "handle is not open for reading")),
        }
    }

    pub(super) fn is_at_end(&mut self, number: i64) -> Result<bool> {
        self.reading(number, |reader| Ok(reader.fill_buf()?.is_empty()))
    }

    /// At most so many characters, up to and with the first newline.
    pub(super) fn read(&mut self, number: i64, most: usize) -> Result<String> {
        self.reading(number, |reader| {
            let mut bytes = Vec::new();
            reader.take(most as u64).read_until(b'\n', &mut bytes)?;
            loop {
                let is_cut_short = match str::from_utf8(&bytes) {
                    Ok(text) => return Ok(text.into()),
                    Err(error) => error.error_len().is_none(),
                };
                if !is_cut_short || reader.take(1).read_to_end(&mut bytes)? == 0 {
                    return Err(io::Error::other("invalid byte sequence: not UTF-8"));
                }
            }
        })
    }
}
