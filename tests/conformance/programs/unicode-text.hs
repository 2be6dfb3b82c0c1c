import Data.Char

größe :: String -> Int
größe = length

main :: IO ()
main = do
  let sample = "aZ9 _-(«»)+$^©éÉßǅʰ木\x301٣Ⅷ½\xA0\x2028\t\xAD\xE000😀"
      tests = [isControl, isSpace, isLower, isUpper, isAlpha, isAlphaNum, isPrint, isDigit, isMark, isNumber, isPunctuation, isSymbol, isSeparator, isAscii, isLatin1]
  mapM_ (\c -> putStrLn (show c ++ " " ++ [if test c then 'x' else '.' | test <- tests] ++ " " ++ show (generalCategory c))) sample
  putStrLn (map toUpper "straße ÿ λόγος ᾳᾀᾈ ǆ" ++ map toLower " ÀΣЖİ " ++ map toTitle "aǆǄǳ")
  print (größe "木こり", words "a\xA0\&b\x3000\&c\x2028\&d", [minBound .. LowercaseLetter], succ 'z', ord maxBound)
  print (readLitChar "\\DELx", lexLitChar "\\1234;", showLitChar '\200' "1")
