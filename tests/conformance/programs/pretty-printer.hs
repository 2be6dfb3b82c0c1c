import Data.List (intersperse)

data Doc = Text String | Line | Nest Int Doc | Group Doc | Cat [Doc]
data Mode = Flat | Broken deriving Eq

instance Semigroup Doc where a <> b = Cat [a, b]
instance Monoid Doc where { mempty = Cat []; mconcat = Cat }

class Pretty a where
  pretty :: a -> Doc
  prettyList :: [a] -> Doc
  prettyList = enclose "[" "]" . map pretty

instance Pretty Int where pretty = Text . show
instance Pretty Char where { pretty = Text . show; prettyList = Text . show }
instance Pretty a => Pretty [a] where pretty = prettyList
instance (Pretty a, Pretty b) => Pretty (a, b) where pretty (a, b) = enclose "(" ")" [pretty a, pretty b]

enclose :: String -> String -> [Doc] -> Doc
enclose open close items = Group (Text open <> Nest 1 (mconcat (intersperse (Text "," <> Line) items)) <> Text close)

render :: Int -> Doc -> String
render width doc = go 0 [(0, Broken, doc)]
  where
    go _ [] = ""
    go column ((indent, mode, d) : rest) = case d of
      Text s -> s ++ go (column + length s) rest
      Line | mode == Flat -> ' ' : go (column + 1) rest
           | otherwise -> '\n' : replicate indent ' ' ++ go indent rest
      Nest n inner -> go column ((indent + n, mode, inner) : rest)
      Cat parts -> go column ([(indent, mode, p) | p <- parts] ++ rest)
      Group inner ->
        let flat = go column ((indent, Flat, inner) : rest)
            fits = null (drop (width - column) (takeWhile (/= '\n') flat))
         in if mode == Flat || fits then flat else go column ((indent, Broken, inner) : rest)

main :: IO ()
main = mapM_ (\w -> putStrLn (render w (pretty [(name, [1 .. length name]) | name <- words "ash willow oak"]))) [80, 34, 14]
