-- | Values that may be absent.
module Data.Maybe
  ( Maybe (..), maybe, isJust, isNothing, fromJust, fromMaybe, listToMaybe, maybeToList, catMaybes, mapMaybe
  ) where

isJust, isNothing :: Maybe a -> Bool
isJust m = maybe False (const True) m
isNothing m = not (isJust m)

fromJust :: Maybe a -> a
fromJust m = fromMaybe (error "Maybe.fromJust: Nothing") m
{-# INLINE fromJust #-}

fromMaybe :: a -> Maybe a -> a
fromMaybe absent m = maybe absent id m
{-# INLINE fromMaybe #-}

listToMaybe :: [a] -> Maybe a
listToMaybe xs = foldr (\x _ -> Just x) Nothing xs
{-# INLINE listToMaybe #-}

maybeToList :: Maybe a -> [a]
maybeToList m = maybe [] (: []) m

catMaybes :: [Maybe a] -> [a]
catMaybes ms = [a | Just a <- ms]
{-# INLINE catMaybes #-}

mapMaybe :: (a -> Maybe b) -> [a] -> [b]
mapMaybe f xs = catMaybes (map f xs)
{-# INLINE mapMaybe #-}
