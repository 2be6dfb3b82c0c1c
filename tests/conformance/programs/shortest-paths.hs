import Data.List
import Data.Maybe

type Graph v = [(v, [(v, Double)])]

data Queue a = Queue ![a] ![a]

push :: Queue a -> a -> Queue a
push (Queue front back) a = Queue front (a : back)

breadthFirst :: Eq v => Graph v -> v -> [v]
breadthFirst graph start = go [] (Queue [start] [])
  where
    go _ (Queue [] []) = []
    go seen (Queue [] back) = go seen (Queue (reverse back) [])
    go seen (Queue (v : front) back)
      | v `elem` seen = go seen (Queue front back)
      | otherwise = v : go (v : seen) (foldl' push (Queue front back) (maybe [] (map fst) (lookup v graph)))

dijkstra :: Ord v => Graph v -> v -> [(Double, [v])]
dijkstra graph start = unfoldr visit ([], [(0, [start])])
  where
    visit (seen, frontier) = do
      (best@(cost, path@(v : _)), rest) <- uncons (filter ((`notElem` seen) . head . snd) frontier)
      let further = [(cost + w, u : path) | (u, w) <- fromMaybe [] (lookup v graph)]
      return (reverse <$> best, (v : seen, foldr insert rest further))

main :: IO ()
main = do
  let graph = zip "abcde" [[('b', 7), ('c', 9), ('f', 14)], [('c', 10), ('d', 15)], [('d', 11), ('f', 2)], [('e', 6)], [('a', 1)]]
  putStrLn (breadthFirst graph 'a')
  mapM_ print (dijkstra graph 'a')
