//! Programs of several modules, and the questions that `Frontend` answers.

use crate::Session;
use kikori_core::{Type, builtin, check_module};

const SHAPES: (&str, &str) = (
    "Geometry.Shapes",
    "module Geometry.Shapes (Shape (Square), Area, Sized (..), circle, (<+>)) where
type Area = Double
data Shape = Square !Double | Circle Double deriving Show
class Sized a where { area :: a -> Area; area _ = 0 }
instance Sized Shape
infixr 5 <+>
a <+> b = area a + b
circle = Circle",
);

#[test]
fn imports_come_first_and_load_once() {
    let mut session = Session::new();
    let again = ("Again", "module Again (module S) where\nimport Geometry.Shapes as S");
    let text = "import Again\nimport Geometry.Shapes\ninstance Sized ()\na = Square 1 <+> () <+> 2";
    let loaded = session.load(text, &[SHAPES, again]).unwrap();
    let names = loaded.modules.iter().map(|&id| &*session.frontend.program[id].name);
    assert_eq!(names.collect::<Vec<_>>(), ["Geometry.Shapes", "Again", "Main"]);
    assert_eq!(session.load("import Again\na = circle 1", &[]).unwrap().modules.len(), 1);
}

#[test]
fn what_is_not_exported_stays_hidden() {
    let error = Session::new().refuse("import Geometry.Shapes\na = Circle 1", &[SHAPES]);
    assert_eq!(error.message, "the constructor `Circle` is not in scope");
}

#[test]
fn refuses_cycles_and_misnamed_files() {
    let others = [("B", "module B where\nimport A"), ("C", "module D where")];
    let refusal = |text| Session::new().refuse(text, &others).message;
    assert_eq!(
        refusal("module A where\nimport B"),
        "the imports form a cycle: A imports B imports A"
    );
    assert_eq!(refusal("import C"), "this file is imported as `C`, but holds the module `D`");
}

#[test]
fn a_failed_load_adds_nothing() {
    let mut session = Session::new();
    let globals = session.frontend.program.globals.len();
    let text = "import Geometry.Shapes\ninstance Show (a -> b)\na = show not ++ ";
    session.refuse(&format!("{text}'x'"), &[SHAPES]);
    assert_eq!(session.frontend.program.globals.len(), globals);
    assert_eq!(session.frontend.module(SHAPES.0), None);
    session.load(&format!("{text}[]"), &[SHAPES]).unwrap();
}

#[test]
fn finds_values_by_name() {
    let mut session = Session::new();
    let module = session.accept("module M () where\nzeta = alpha\n(alpha, id) = (1, 2)");
    let frontend = &session.frontend;
    let names = frontend.declared(module).iter().map(|&id| &*frontend.program[id].name);
    assert_eq!(names.collect::<Vec<_>>(), ["zeta", "alpha", "id"]);
    let home = |name| frontend.value(module, name).map(|id| frontend.program[id].module == module);
    assert_eq!([home("id"), home("map"), home("sort")], [Some(true), Some(false), None]);
}

#[test]
fn instantiates_at_types() {
    let mut session = Session::new();
    let module = session.accept("convert :: (Integral a, Num b) => a -> b\nconvert = fromIntegral");
    let frontend = &mut session.frontend;
    let convert = frontend.value(module, "convert").unwrap();
    let [int, float] = [builtin::INT, builtin::FLOAT].map(Type::Con);
    let instance = frontend.instantiate(convert, &[int.clone(), float.clone()]).unwrap();
    assert_eq!(*frontend.program[instance].ty, Type::function(int, float.clone()));
    check_module(&frontend.program, frontend.program[instance].module).unwrap();
    let error = frontend.instantiate(convert, &[float]).unwrap_err();
    assert_eq!(error.message, "there is no instance `Integral Float`");
}

#[test]
fn warns_of_a_rule_on_a_constructor() {
    let mut session = Session::new();
    let rules = session.frontend.program.rules.len();
    let loaded = session.load("{-# RULES \"none\" forall x. Just x = Nothing #-}", &[]).unwrap();
    assert!(loaded.warnings[0].message.contains("starts with a constructor"));
    assert_eq!(session.frontend.program.rules.len(), rules);
}
