//! Random well-typed programs print the same optimised as not.

use crate::Module;
use fastrand::Rng;
use kikori_core::Record;

/// The variable `KIKORI_PROGRAMS` asks for another number.
const PROGRAMS: u64 = 40;

/// What every program may use. It brings in classes, newtypes, existentials and rules.
const PREAMBLE: &str = "\
{-# LANGUAGE BangPatterns, ExistentialQuantification #-}
import Control.Monad
import Data.IORef
import Data.List
import Data.Maybe
import qualified Data.Vector.Unboxed as V
data Shape = Dot | Line !Int | Box Int Shape deriving (Eq, Ord, Show)
data Some = forall a. Size a => Some a | None
class Size a where { size :: a -> Int; twice :: a -> Int; twice a = size a + size a }
instance Size Int where size = id
instance Size Bool where size = fromEnum
instance Size a => Size [a] where size = sum . map size
instance (Size a, Size b) => Size (a, b) where size (a, b) = size a - twice b
newtype State a = State { runState :: Int -> (a, Int) }
instance Functor State where fmap = liftM
instance Applicative State where { pure a = State (\\s -> (a, s)); (<*>) = ap }
instance Monad State where m >>= f = State (\\s -> case runState m s of (a, t) -> runState (f a) t)
opaque :: a -> a
opaque a = a
{-# NOINLINE opaque #-}
";

/// The types, by the letter that stands for each in a form.
const TYPES: [(char, &str); 11] = [
    ('I', "Int"),
    ('B', "Bool"),
    ('L', "[Int]"),
    ('M', "Maybe Int"),
    ('P', "(Int, Int)"),
    ('F', "Int -> Int"),
    ('D', "Shape"),
    ('E', "Some"),
    ('S', "State Int"),
    ('A', "IO Int"),
    ('V', "V.Vector Int"),
];

// In a form, `#I` is an expression of type `I`, `@I` binds a variable of it for the rest of the
// form or up to a `~`, and `%` is a name that is the same throughout. `T` is the type being made,
// and `U` is any one type.

/// The first of each needs nothing else.
fn forms(ty: char) -> &'static [&'static str] {
    match ty {
        'I' => &[
            "(? :: Int)",
            "#I + #I",
            "#I - #I",
            "#I * #I",
            "max #I #I",
            "#I `div` (abs #I `mod` 5 + 1)",
            "#F #I",
            "sum #L",
            "length #L",
            "fst #P",
            "snd #P",
            "fromMaybe #I #M",
            "size (#L, #B)",
            "twice #P",
            "foldr (\\@I @I -> #I) ~#I #L",
            "foldl (\\@I @I -> #I) ~#I #L",
            "foldl' (\\@I @I -> #I) ~#I #L",
            "fst (runState #S #I)",
            "snd (runState #S #I)",
            "V.sum #V",
            "V.length #V",
            "head (#L ++ [#I])",
            "case #E of { Some % -> twice %; None -> #I }",
            "fromIntegral (toInteger #I * 3)",
            "let { % a = a + a } in % #I + truncate (% (0.75 :: Double))",
        ],
        'B' => &[
            "(? > (3 :: Int))",
            "#I < #I",
            "#I == #I",
            "#B && #B",
            "#B || #B",
            "not #B",
            "even #I",
            "null #L",
            "any (\\@I -> #B) ~#L",
            "all even #L",
            "#D <= #D",
            "#M == #M",
            "elem #I #L",
            "isJust #M",
        ],
        'L' => &[
            "[1 .. ? :: Int]",
            "[#I, #I]",
            "#I : #L",
            "map #F #L",
            "filter (\\@I -> #B) ~#L",
            "#L ++ #L",
            "[#I `mod` 4 .. #I `mod` 9]",
            "take (#I `mod` 6) (iterate #F #I)",
            "take 4 (map #F [#I `mod` 9 ..])",
            "takeWhile (\\@I -> #B) ~#L",
            "drop 1 #L",
            "zipWith (\\@I @I -> #I) ~#L #L",
            "reverse #L",
            "take 9 (concatMap (\\@I -> #L) ~#L)",
            "take 9 [y | let l = #L, @I <- l, #B, y <- #L]",
            "replicate (#I `mod` 4) #I",
            "mapMaybe (\\@I -> #M) ~#L",
            "sort #L",
            "V.toList #V",
            "let % = #I : map #F % in take 5 %",
            "map fst (zip #L (undefined : repeat ()))",
            "fst (runState (mapM (\\@I -> #S) ~#L) #I)",
        ],
        'M' => &[
            "Just (? :: Int)",
            "Nothing `asTypeOf` #M",
            "Just #I",
            "fmap #F #M",
            "#M >>= \\@I -> #M",
            "listToMaybe #L",
            "mplus #M #M",
        ],
        'P' => &["(?, ?) :: (Int, Int)", "(#I, #I)", "runState #S #I", "divMod #I 7", "fmap #F #P"],
        'F' => &[
            "(+ (? :: Int))",
            "\\@I -> #I",
            "\\ !@I -> #I",
            "#F . #F",
            "const #I",
            "(#I -)",
            "min #I",
            "foldr (\\@I @F -> #F) ~id (take 3 #L)",
        ],
        'D' => &["Line ?", "Dot", "Line #I", "Box #I #D", "max #D #D"],
        'E' => &["None", "Some #I", "Some #L", "Some (#B, #P)"],
        'S' => &[
            "State (\\s -> (s, s + ?))",
            "return #I `asTypeOf` #S",
            "#S >>= \\@I -> #S",
            "#S >> #S",
            "State (\\@I -> #P)",
            "fmap #F #S",
            "(+) <$> #S <*> #S",
            "foldM (\\@I @I -> #S) ~#I (take 3 #L)",
        ],
        'A' => &[
            "(print ? >> return (? :: Int))",
            "print #I >> #A",
            "print (#L, #D) >> return #I",
            "#A >>= \\@I -> #A",
            "when #B (void #A) >> #A",
            "forM_ (take 3 #L) (\\@I -> #A) ~>> #A",
            "fmap #F #A",
            "replicateM_ 2 #A >> #A",
            "newIORef #I >>= \\% -> forM_ #L (\\@I -> modifyIORef % #F) >> readIORef %",
            "newIORef #I >>= \\% -> readIORef % >>= \\@I -> writeIORef % #I >> #A >> readIORef %",
        ],
        _ => &[
            "V.enumFromN (1 :: Int) ?",
            "V.fromList #L",
            "V.map #F #V",
            "V.zipWith (\\@I @I -> #I) ~#V #V",
            "V.reverse #V",
            "V.drop 1 #V",
        ],
    }
}

/// Forms of every type.
const GENERAL: [&str; 19] = [
    "if #B then #T else #T",
    "let % = #U in let @U = % in #T",
    "let !% = #U in let @U = % in #T",
    "(\\@U -> #T) ~#U",
    "opaque #T",
    "#U `seq` #T",
    "const #T undefined",
    "let % = undefined in if opaque True then #T else % `seq` %",
    "case #M of { Nothing -> #T; Just @I -> #T }",
    "case #L of { [@I, @I] | #B -> #T ~; @I : @L -> #T ~; _ -> #T }",
    "case #P of (@I, @I) -> #T",
    "let % = #P in let (@I, @I) = % in #T",
    "case #D of { Box @I (Line @I) -> #T ~; Line 1 -> #T; Dot | #B -> #T; @D -> #T }",
    "case #I of { 0 -> #T; 1 -> #T; @I -> #T }",
    "let { % :: Int -> Int -> TYPE; % n @I = if n <= 0 then #T else % (n - 1) #I } in ~% (#I `mod` 4) #I",
    "let % n @T = if n <= (0 :: Int) then #T else % (n - 1) #T in ~% 2 #T",
    "let % @I = #T in ~if #B then % #I else if #B then % #I else #T",
    "let % @U = #T in ~% #U `seq` % #U",
    "maybe #T (\\@I -> #T) ~#M",
];

struct Writer {
    random: Rng,
    /// Things that can be written, with their types: variables, and forms that call globals.
    scope: Vec<(char, String)>,
    names: u32,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn any_type(&mut self) -> (char, &'static str) {
        TYPES[self.random.usize(..TYPES.len())]
    }

    fn expr(&mut self, ty: char, depth: u32) -> String {
        let known = self.scope.iter().filter(|it| it.0 == ty && (depth > 0 || !it.1.contains('#')));
        let known: Vec<_> = known.map(|it| it.1.clone()).collect();
        let form = match self.random.u32(..10) {
            choice if !known.is_empty() && choice < if depth == 0 { 9 } else { 2 } => {
                &known[known.len() - 1 - self.random.usize(..known.len().min(4))]
            }
            _ if depth == 0 => forms(ty)[0],
            0..6 => forms(ty)[self.random.usize(..forms(ty).len())],
            _ => GENERAL[self.random.usize(..GENERAL.len())],
        };
        format!("({})", self.fill(form, ty, depth.saturating_sub(1)))
    }

    fn fill(&mut self, form: &str, ty: char, depth: u32) -> String {
        let (outer, own, other) = (self.scope.len(), self.name(), self.any_type().0);
        let form = form.replace("TYPE", TYPES.iter().find(|it| it.0 == ty).map_or("", |it| it.1));
        let (mut text, mut characters) = (String::new(), form.chars());
        while let Some(character) = characters.next() {
            let mut named_type = || match characters.next() {
                Some('T') => ty,
                Some('U') => other,
                letter => letter.unwrap(),
            };
            match character {
                '#' => {
                    let shallower = self.random.u32(depth / 2..=depth);
                    text += &self.expr(named_type(), shallower);
                }
                '@' => {
                    let name = self.name();
                    text += &name;
                    self.scope.push((named_type(), name));
                }
                '~' => self.scope.truncate(outer),
                '%' => text += &own,
                '?' => text += &self.random.u32(..8).to_string(),
                _ => text.push(character),
            }
        }
        self.scope.truncate(outer);
        text
    }

    fn program(&mut self) -> String {
        let mut text = String::from(PREAMBLE);
        for _ in 0..4 {
            let (name, (from, from_text), (to, to_text)) =
                (self.name(), self.any_type(), self.any_type());
            let body = self.fill(&format!("@{from} = #T"), to, 4);
            text += &format!("{name} :: ({from_text}) -> {to_text}\n{name} {body}\n");
            let pragmas = ["INLINE", "INLINE [1]", "NOINLINE", "NOINLINE [0]"];
            if let Some(pragma) = pragmas.get(self.random.usize(..8)) {
                text += &format!("{{-# {pragma} {name} #-}}\n");
            }
            self.scope.push((to, format!("{name} #{from}")));
        }
        text + &self.fill("main :: IO ()\nmain = do { print #I; #A >>= print; print (#L, #M, #B); #A >>= print }\n", 'A', 5)
    }
}

#[test]
fn optimised_programs_print_the_same() {
    let programs =
        std::env::var("KIKORI_PROGRAMS").map_or(PROGRAMS, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..programs {
        let text = Writer { random: Rng::with_seed(seed), scope: Vec::new(), names: 0 }.program();
        let mut module = Module::new(&text);
        let (printed, status) = module.run();
        if let Err(error) = module.try_optimise(Record::Nothing) {
            panic!("seed {seed}: {error}\n{text}");
        }
        if status.is_ok() {
            finished += 1;
            assert_eq!(module.run(), (printed, status), "seed {seed}:\n{text}");
        }
    }
    assert!(finished * 10 >= programs * 9, "only {finished} programs ran to their end");
}
