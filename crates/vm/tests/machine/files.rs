//! Input and output.

use crate::both;
use kikori_vm::Streams;
use std::io;

#[test]
fn input_is_utf8() {
    let [mut loaded, _] =
        both("main = getChar >>= print >> interact (unlines . map reverse . lines)");
    loaded.set_input("éaß\n€b".as_bytes());
    assert_eq!(loaded.run().unwrap(), "'\\233'\nßa\nb€\n");
    loaded.set_input(b"a\xffb");
    assert!(loaded.run().unwrap_err().to_string().contains("<stdin>: invalid byte sequence"));
}

#[test]
fn a_file_that_is_being_read_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.txt");
    let text = format!(
        "path = {path:?}\nmain = do\n  writeFile path \"one\\n\"\n  appendFile path \"two\\n\"\n  \
         readFile path >>= putStr\n  readFile path >>= writeFile path . reverse"
    );
    for mut loaded in both(&text) {
        let error = loaded.run().unwrap_err();
        assert!(error.to_string().contains("file is locked"), "{error}");
        assert!(loaded.line_of(&error).is_some());
        assert_eq!(loaded.output.take(), std::fs::read_to_string(&path).unwrap());
    }
}

/// The lengths are those of GHC 9.10's output.
#[test]
fn a_string_that_fails_halfway_leaves_what_ghc_leaves() {
    for (buffering, written) in
        [("NoBuffering", 3003), ("LineBuffering", 2050), ("(BlockBuffering Nothing)", 2047)]
    {
        let [mut loaded, _] = both(&format!(
            "import System.IO\nmain = do\n  hSetBuffering stdout {buffering}\n  \
             putStr (\"ab\\n\" ++ replicate 3000 'c' ++ undefined)"
        ));
        loaded.run().unwrap_err();
        assert_eq!(loaded.output.take().len(), written, "{buffering}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let [mut loaded, _] = both("main = mapM_ print [1 ..]");
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    loaded.vm.set_streams(Streams { output: Box::new(writer), ..Streams::default() });
    assert_eq!(loaded.run().unwrap(), "");
}

#[test]
fn a_program_has_arguments_and_an_exit_status() {
    let text = "import System.Environment\nimport System.Exit\n\
                main = getArgs >>= print >> exitWith (ExitFailure 3)";
    let [mut loaded, _] = both(text);
    let arguments = ["T", "-x", "é"].map(String::from);
    assert_eq!(loaded.vm.run_main(loaded.global("main"), &arguments), Ok(3));
    assert_eq!(loaded.output.take(), "[\"-x\",\"\\233\"]\n");
}
