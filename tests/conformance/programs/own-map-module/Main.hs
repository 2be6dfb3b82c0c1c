import Data.Table (Table)
import qualified Data.Table as Table
import Prelude hiding (Word)

type Word = String

index :: [Word] -> Table Int [Word]
index = foldr (\w -> Table.insertWith (++) (length w) [w]) Table.empty

main :: IO ()
main = do
  let table = index (words "elm oak birch cedar larch fir willow")
  print table
  print (Table.lookup 5 table, Table.lookup 4 table, sum (Table.map length table), Table.toList (Table.filter ((> 1) . length) table))
