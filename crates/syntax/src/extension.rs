//! The extensions that a `LANGUAGE` pragma may name.

/// Those that GHC's default language has too, so that naming them changes nothing.
const ALWAYS_ON: &[&str] = &[
    "BangPatterns",
    "BinaryLiterals",
    "ConstrainedClassMethods",
    "DeriveFoldable",
    "DeriveFunctor",
    "DeriveTraversable",
    "DoAndIfThenElse",
    "EmptyCase",
    "EmptyDataDecls",
    "EmptyDataDeriving",
    "ExistentialQuantification",
    "ExplicitForAll",
    "FlexibleContexts",
    "FlexibleInstances",
    "ForeignFunctionInterface",
    "GHC2021",
    "GeneralisedNewtypeDeriving",
    "GeneralizedNewtypeDeriving",
    "Haskell2010",
    "ImplicitPrelude",
    "ImportQualifiedPost",
    "InstanceSigs",
    "KindSignatures",
    "MonomorphismRestriction",
    "NumericUnderscores",
    "PatternGuards",
    "Rank2Types",
    "RankNTypes",
    "ScopedTypeVariables",
    "StandaloneDeriving",
    "TupleSections",
    "TypeApplications",
    "TypeSynonymInstances",
];

/// The extensions that are off unless named.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extensions {
    pub lambda_case: bool,
    pub no_implicit_prelude: bool,
}

impl Extensions {
    /// Turns an extension on, and says whether it is supported.
    pub fn enable(&mut self, name: &str) -> bool {
        match name {
            "LambdaCase" => self.lambda_case = true,
            "NoImplicitPrelude" => self.no_implicit_prelude = true,
            _ => return ALWAYS_ON.contains(&name),
        }
        true
    }
}
