(** Chapter 11: depth for width.

    The mixed-radix network of Chapter 10 can be folded to any width, and two
    blocks that join the dots give the same table. This file builds both, and
    proves [depth_for_width]. Tokens are counted from 0 here. *)
From Lemmaformer Require Export Ch10_Bits Ch11_Merging Ch11_Dots.

(** * The weights *)

Section Construction.
Context {T : Type} (N : Numbers T).
Local Open Scope number_scope.

(** The ramps of the mixed-radix network: each row's, from the top down. *)
Definition ramps_from_the_top (d L M : nat) (eta : T) : list (FeedForward T) :=
  flat_map (fun row => rev (map (step N M eta row) (seq 0 (L * M)))) (seq 0 d).

(** Its trapezoids, for the table [y]. *)
Definition radix_trapezoids (d L M : nat) (K : T) y : list (FeedForward T) :=
  map (park N d K (radix_separation N d L M) (all_ones N))
    (radix_anchors N d L M y).

(** That network, with each of its four modules packed into layers of at most
    [W] neurons. Python: [widening.network_of_width] of [radix_encoder]. *)
Definition network_of_width (d L M : nat) (eta K : T) y (W : nat)
    : Transformer T :=
  assemble N
    (packed N W (ramps_from_the_top d L M eta) ++
     packed N W (squeeze N d L M (#2 * %M)))
    (summing_head N L)
    (packed N W (radix_trapezoids d L M K y) ++
     packed N W [clip_layer N d K K]).

(** The ends of the cells in one row, in increasing order. End number
    q = 2(rM + k) + e is the start (e = 0) or the finish (e = 1) of cell k of
    the token that is r from the last, to which the encoding adds 2r. *)
Definition cell_end (M : nat) (eta : T) (q : nat) : T :=
  let r := (q / 2 / M)%nat in
  let k := ((q / 2) mod M)%nat in
  #2 * %r + %k / %M + %(q mod 2) * ((#1 - eta) / %M).

(** The level to which that cell is sent: j + k (2M)^-n. *)
Definition cell_level (d L M row q : nat) : T :=
  let j := (L - 1 - q / 2 / M)%nat in
  let k := ((q / 2) mod M)%nat in
  %(S j) + %k * place N d (#2 * %M) j row.

(** The 2LM neurons that send each cell of one row to its level. *)
Definition stairs_of_a_row (d L M : nat) (eta : T) (row : nat)
    : FeedForward T :=
  dots_layer N (2 * (L * M)) (axis N row) (cell_end M eta)
    (fun q i => axis N row i * (cell_level d L M row q - cell_end M eta q)).

(** All d rows in one layer. Python: [wide.staircase_layer]. *)
Definition staircase_layer (d L M : nat) (eta : T) : FeedForward T :=
  side_by_side N (map (stairs_of_a_row d L M eta) (seq 0 d)).

(** The layer x - σ(x) + σ(-x) + φ(w · x), where φ joins the anchors' points
    (w · z, y). Its first 2d neurons are those of a clip to [0, 0].
    Python: [wide.interpolation_layer]. *)
Definition interpolation_layer (d : nat) (w : nat -> T)
    (anchors : list ((nat -> T) * (nat -> T))) : FeedForward T :=
  let anchor q := nth q anchors (w, w) in
  beside N (clip_layer N d #0 #0)
    (dots_layer N (length anchors) w
      (fun q => shadow N d w (fst (anchor q))) (fun q => snd (anchor q))).

(** The network of two blocks, whose encoding adds 2(L - j) to the book's
    token j. Python: [assembly.wide_network] of [radix_encoder]. *)
Definition wide_network (d L M : nat) (eta : T) y : Transformer T := {|
  encoding j _ := #2 * %(L - 1 - j);
  blocks := [
    lone N (staircase_layer d L M eta);
    {| heads := [summing_head N L];
       mlp :=
         interpolation_layer d (all_ones N) (radix_anchors N d L M y) |}] |}.
End Construction.

(** * The ids are listed in ascending order *)

Lemma in_order_flat_map {A B} (P : B -> B -> Prop) (f : A -> list B) l :
  (forall a, In a l -> pairs_in_order P (f a)) ->
  pairs_in_order
    (fun a a' => forall b b', In b (f a) -> In b' (f a') -> P b b') l ->
  pairs_in_order P (flat_map f l).
Proof.
  induction l as [|a l IH]; [easy|].
  intros within [first across].
  apply in_order_app.
  repeat split; auto with datatypes.
  intros b b' Hb (a' & Ha' & Hb')%in_flat_map.
  now apply (first a').
Qed.

(** Among the first [n] digits, the first that differs is smaller in [k]. *)
Definition comes_first (n : nat) (k k' : nat -> nat) : Prop :=
  exists m, (m < n /\ k m < k' m /\ forall i, i < m -> k i = k' i)%nat.

Lemma words_in_order M n :
  pairs_in_order
    (fun u v => comes_first n (fun i => nth i u O) (fun i => nth i v O))
    (words M n).
Proof.
  induction n as [|n IH]; [easy|].
  cbn [words].
  apply in_order_flat_map.
  - (* Words with the same first digit are in the order of the others. *)
    intros k _.
    apply in_order_map, (in_order_weaken _ _ _ IH).
    intros u v _ _ (m & Hm & smaller & same).
    exists (S m).
    repeat split; [lia | exact smaller |].
    intros [|i] Hi; [reflexivity | apply same; lia].
  - apply (in_order_weaken _ _ _ (in_order_seq 0 M)).
    intros k k' _ _ smaller ? ? (u & <- & _)%in_map_iff (v & <- & _)%in_map_iff.
    exists O.
    repeat split; [lia | exact smaller | lia].
Qed.

(** The first place that differs puts one number ahead, and the later places
    cannot catch up. *)
Lemma first_difference_decides M c k k' n :
  (1 <= M)%nat -> (forall i, 1 <= c i <= 2) ->
  (forall i, i < n -> k i < M /\ k' i < M)%nat -> comes_first n k k' ->
  let b := 2 * INR M in
  in_base b c k n + / b ^ n <= in_base b c k' n.
Proof.
  intros HM Hc small (m & Hm & smaller%le_INR & same) b.
  unfold b.
  induction Hm as [|n Hm IH]; rewrite !in_base_S.
  - replace (in_base _ c k m) with (in_base (2 * INR M) c k' m)
      by (apply Sum_ext; intros i Hi; now rewrite same).
    destruct (unit_of_place M HM m) as [positive _].
    rewrite S_INR in smaller.
    specialize (Hc m).
    assert (ahead : c m * INR (k m) + 1 <= c m * INR (k' m)) by nra.
    nra.
  - destruct (unit_of_place M HM n) as [positive next].
    destruct (small n) as [term%(term_range M c Hc n) term'%(term_range M c Hc n)];
      [lia|].
    specialize (IH ltac:(auto)).
    nra.
Qed.

Section Ascending.
Variables d L M : nat.
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HM : (1 <= M)%nat).
Local Notation p k j := (Sum d (radix_id REALS d L M k j)).

Lemma cells_in_order j : (j < L)%nat ->
  pairs_in_order (fun k k' => p k j < p k' j) (grid d L M).
Proof.
  intros Hj.
  apply in_order_map, (in_order_weaken _ _ _ (words_in_order M _)).
  intros u v Hu Hv first.
  rewrite !radix_sum by assumption.
  apply Rplus_lt_compat_l.
  (* Digit number n of the cell is digit number n of its word. *)
  assert (as_word : forall w,
    nth_digit d (fun j i => nth (j * d + i) w O) = fun n => nth n w O).
  { intros w.
    extensionality n.
    unfold nth_digit.
    f_equal.
    pose proof (Nat.div_mod n d).
    lia. }
  rewrite !as_word.
  apply (first_difference_decides M (coefficient d j)) in first;
    eauto using coefficient_range, words_digits.
  pose proof (last_place_range d L M HM).
  cbv zeta in first.
  lra.
Qed.

Lemma labels_in_order :
  pairs_in_order (fun '(j, k) '(j', k') => p k j < p k' j') (labels d L M).
Proof.
  replace (labels d L M)
    with (flat_map (fun j => map (pair j) (grid d L M)) (seq 0 L)).
  2: { unfold labels.
       induction (seq 0 L) as [|j l IH]; cbn; now rewrite ?IH. }
  apply in_order_flat_map.
  - intros j Hj%in_range.
    now apply in_order_map, cells_in_order.
  - apply (in_order_weaken _ _ _ (in_order_seq 0 L)).
    intros j j' _ Hj'%in_range earlier ? ?
      (k & <- & Hk)%in_map_iff (k' & <- & Hk')%in_map_iff.
    apply grid_digits in Hk, Hk'; try assumption.
    pose proof (tokens_apart d L M Hd HM k' k j' j Hk' Hk (conj earlier Hj')).
    pose proof (last_place_range d L M HM).
    pose proof (le_INR 1 d Hd) as d_large.
    change (INR 1) with 1 in d_large.
    lra.
Qed.

Lemma radix_anchors_sorted K y : proper_table d L M K y ->
  sorted_anchors d K (radix_separation REALS d L M) (all_ones REALS)
    (radix_anchors REALS d L M y).
Proof.
  intros Hy.
  split; [|split; [|split]].
  - apply (radix_separation_range d L M Hd HM (fun _ _ => O) O HL).
    now intros j i _ _.
  - intros.
    cbn.
    lra.
  - intros a ([j k] & <- & listed)%in_map_iff.
    apply label_digits in listed as [Hj Hk]; try assumption.
    cbn [fst snd].
    split.
    + rewrite dot_all_ones.
      pose proof (radix_separation_range d L M Hd HM k j Hj Hk).
      lra.
    + intros i Hi.
      now apply (Hy k k).
  - (* Different ids are at least s apart, by Chapter 10. *)
    apply in_order_map, (in_order_weaken _ _ _ labels_in_order).
    intros [j k] [j' k'] listed listed' smaller.
    apply label_digits in listed as [Hj Hk], listed' as [Hj' Hk']; try assumption.
    cbn [fst].
    rewrite !dot_all_ones.
    assert (different : ~ (j = j' /\ same_digits d L k k')).
    { intros [<- same].
      rewrite (Sum_ext _ _ _ (radix_id_same_digits d L M k k' j same Hj))
        in smaller.
      lra. }
    pose proof
      (radix_separation_holds d L M Hd HM k k' j j' Hk Hk' Hj Hj' different).
    abs.
Qed.
End Ascending.

(** * Part 1: folding the network *)

(** No feed-forward layer has more than [W] neurons. *)
Definition width_at_most (W : nat) (g : Transformer R) : Prop :=
  forall B, In B (blocks g) -> (width (mlp B) <= W)%nat.

Lemma lone_is_idle F : idle (lone REALS F).
Proof.
  intros H i a [<- | []].
  cbn.
  ring.
Qed.

Lemma summing_head_is_active L : (1 <= L)%nat ->
  WO (summing_head REALS L) 0 0 <> 0.
Proof.
  intros HL%lt_0_INR.
  cbn [summing_head WO].
  reals.
  rewrite axis_same.
  lra.
Qed.

Lemma assembled_head d L before after :
  (1 <= d)%nat -> (1 <= L)%nat -> after <> [] ->
  one_active_head d (assemble REALS before (summing_head REALS L) after).
Proof.
  destruct after as [|F after]; [easy|].
  intros Hd HL _.
  eexists (map _ before), _, (map _ after), _, O.
  repeat split.
  - rewrite <- map_app.
    apply Forall_map, Forall_forall.
    auto using lone_is_idle.
  - exact Hd.
  - now apply summing_head_is_active.
Qed.

(** Since M ≥ 2, we have d ≤ M^(d - 1), and so d₀M ≤ N. *)
Lemma ramps_at_most_ids d L M :
  (1 <= L -> 2 <= M -> d * L * M <= L * M ^ (d * L))%nat.
Proof.
  intros HL HM.
  assert (one_token : (d * M <= M ^ d)%nat).
  { destruct d as [|d]; [lia|].
    pose proof (Nat.pow_gt_lin_r M d HM).
    cbn [Nat.pow].
    nia. }
  assert (all_tokens : (M ^ d <= M ^ (d * L))%nat).
  { apply Nat.pow_le_mono_r; nia. }
  nia.
Qed.

Lemma radix_anchors_length d L M y :
  length (radix_anchors REALS d L M y) = (L * M ^ (d * L))%nat.
Proof.
  unfold radix_anchors.
  now rewrite map_length, labels_length.
Qed.

Section Networks.
Variables (d L M : nat) (eta K : R) (y : (nat -> nat -> nat) -> sequence).
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HM : (2 <= M)%nat).
Hypotheses (Heta : 0 < eta < 1) (Hy : proper_table d L M K y).
Local Notation N := (L * M ^ (d * L))%nat.
Local Notation anchors := (radix_anchors REALS d L M y).

Let some_cells : (1 <= M)%nat.
Proof. lia. Qed.

Lemma ramps_from_the_top_order :
  Permutation (ramps_from_the_top REALS d L M eta) (quantizer REALS d L M eta).
Proof.
  unfold ramps_from_the_top, quantizer.
  induction (seq 0 d) as [|row rows IH]; [reflexivity|].
  cbn [flat_map].
  now rewrite IH, <- Permutation_rev.
Qed.

Lemma folded_network W : (4 * d <= W)%nat ->
  let g := network_of_width REALS d L M eta K y W in
  width_at_most W g /\
  forward d L g = forward d L (radix_network REALS d L M eta K y) /\
  (length (blocks g) * W <= 17 * N + 4 * W)%nat /\
  one_active_head d g.
Proof.
  intros HW g.
  pose proof ramps_from_the_top_order as order.
  assert (base : INR M <= 2 * INR M) by (pose proof (pos_INR M); lra).
  (* There are d₀M ramps of 3 neurons, *)
  destruct (packed_spec d 3 W (ramps_from_the_top REALS d L M eta))
    as (same_ramps & ramps_fit & few_ramps); [lia | | |].
  { now intros F (row & n & _ & _ & ->)%(Permutation_in _ order)%in_quantizer. }
  { now apply (ramps_ignore_each_other d L M eta). }
  rewrite (Permutation_length order), quantizer_length in few_ramps.
  (* L squeeze layers of 3d, *)
  destruct (packed_spec d (3 * d) W (squeeze REALS d L M (2 * INR M)))
    as (same_squeeze & squeezes_fit & few_squeezes); [lia | | |].
  { intros F (j & <- & _)%in_map_iff.
    now apply width_of_rows. }
  { now apply (squeezes_ignore_each_other d L M (2 * INR M)). }
  unfold squeeze at 2 in few_squeezes.
  rewrite map_length, seq_length in few_squeezes.
  (* N trapezoids of 4, *)
  destruct (packed_spec d 4 W (radix_trapezoids REALS d L M K y))
    as (same_trapezoids & trapezoids_fit & few_trapezoids); [lia | | |].
  { now intros F (a & <- & _)%in_map_iff. }
  { now apply trapezoids_ignore_earlier, radix_anchors_sorted. }
  unfold radix_trapezoids at 2 in few_trapezoids.
  rewrite map_length, radix_anchors_length in few_trapezoids.
  (* and the clip of 2d. *)
  destruct (packed_spec d (d + d) W [clip_layer REALS d K K])
    as (same_clip & clip_fits & _); [lia | now intros F [<- | []] | easy |].
  assert (one_clip : length (packed REALS W [clip_layer REALS d K K]) = 1%nat)
    by reflexivity.
  unfold g, network_of_width.
  reals.
  split; [|split; [|split]].
  - intros B listed%(in_map mlp).
    rewrite assembled_layers, !in_app_iff in listed.
    destruct listed as [[|] | [|]]; auto.
  - (* By the merging lemma the function does not change. *)
    extensionality X.
    extensionality j.
    unfold radix_network, repair_b.
    rewrite !forward_assemble by apply not_eq_sym, app_cons_not_nil.
    rewrite !stack_app, same_trapezoids, same_clip.
    do 3 f_equal.
    extensionality l.
    unfold radix_layers.
    reals.
    now rewrite !stack_app, same_ramps, same_squeeze.
  - (* DW ≤ 2 (3d₀M + 3d₀ + 4N) + 4W, where d₀M ≤ N and d₀ ≤ N/2. *)
    rewrite <- (map_length mlp), assembled_layers, !app_length, one_clip.
    pose proof (ramps_at_most_ids d L M HL HM) as few.
    assert (half : (d * L * 2 <= d * L * M)%nat) by now apply Nat.mul_le_mono_l.
    lia.
  - now apply assembled_head, not_eq_sym, app_cons_not_nil.
Qed.

(** * Part 2: two blocks *)

(** ** The first block *)

Local Notation delta := ((1 - eta) / INR M).

Lemma end_number r k e : (k < M)%nat -> (e < 2)%nat ->
  let q := (2 * (r * M + k) + e)%nat in
  cell_end REALS M eta q = 2 * INR r + INR k / INR M + INR e * delta /\
  forall row, cell_level REALS d L M row q =
    INR (S (L - 1 - r)) + INR k * place REALS d (2 * INR M) (L - 1 - r) row.
Proof.
  intros Hk He q.
  unfold cell_end, cell_level.
  rewrite <- (Nat.div_unique q 2 (r * M + k) e) by easy.
  rewrite <- (Nat.mod_unique q 2 (r * M + k) e) by easy.
  destruct (quotient_and_rest r M k Hk) as [-> ->].
  now reals.
Qed.

(** The cells are disjoint, so their ends increase. *)
Lemma ends_rise q : cell_end REALS M eta q < cell_end REALS M eta (S q).
Proof.
  assert (parts : exists r k e, (k < M /\ e < 2 /\ q = 2 * (r * M + k) + e)%nat).
  { exists (q / 2 / M)%nat, ((q / 2) mod M)%nat, (q mod 2)%nat.
    pose proof (Nat.div_mod q 2).
    pose proof (Nat.div_mod (q / 2) M).
    repeat split; try apply Nat.mod_upper_bound; lia. }
  destruct parts as (r & k & e & Hk & He & ->).
  destruct (end_number r k e Hk He) as [-> _].
  destruct (step_parts M eta some_cells Heta) as (cell & gap & whole_step).
  assert (next : e = O \/ e = 1%nat /\ (S k < M \/ S k = M)%nat) by lia.
  destruct next as [-> | [-> [same_token | last_cell]]].
  - (* From the start of a cell to its finish, *)
    replace (S _) with (2 * (r * M + k) + 1)%nat by lia.
    destruct (end_number r k 1) as [-> _]; try lia.
    cbn [INR].
    lra.
  - (* across a gap, *)
    replace (S (2 * _ + 1)) with (2 * (r * M + S k) + 0)%nat by lia.
    destruct (end_number r (S k) 0) as [-> _]; try lia.
    rewrite (S_INR k).
    cbn [INR].
    lra.
  - (* or on to the next token. *)
    replace (S (2 * _ + 1)) with (2 * (S r * M + 0) + 0)%nat by lia.
    destruct (end_number (S r) 0 0) as [-> _]; try lia.
    pose proof (digit_range M k Hk).
    rewrite (S_INR r).
    cbn [INR].
    lra.
Qed.

(** On the cells, the layer gives what the encoding, the quantizer and the
    squeeze give in the deep network. *)
Lemma staircase_on_a_cell k X j : in_cell d L M eta k X -> (j < L)%nat ->
  agree d
    (feed_forward d (staircase_layer REALS d L M eta)
      (fun i => X j i + 2 * INR (L - 1 - j)))
    (squeezed REALS d M k j).
Proof.
  intros cell Hj i Hi.
  destruct (cell j i Hj Hi) as [Hk inside].
  pose proof (fun q (_ : (S q < 2 * (L * M))%nat) => ends_rise q) as rising.
  unfold staircase_layer.
  rewrite side_by_side_rows; [|exact Hi|].
  - (* t + φ(t) is linear on the cell, and has the right level at both ends. *)
    unfold stairs_of_a_row.
    rewrite feed_forward_correction, dots_correction, dot_axis by exact Hi.
    set (r := (L - 1 - j)%nat).
    set (c := (r * M + k j i)%nat).
    destruct (end_number r (k j i) 0) as [start level]; [exact Hk | lia |].
    destruct (end_number r (k j i) 1) as [finish level']; [exact Hk | lia |].
    fold c in start, level, finish, level'.
    replace (2 * c + 1)%nat with (S (2 * c + 0)) in finish, level' by lia.
    rewrite (joined_between _ _ _ rising (2 * c + 0)).
    + rewrite start, finish, level, level', axis_same.
      replace (L - 1 - r)%nat with j by lia.
      unfold squeezed.
      reals.
      change (INR 1) with 1.
      change (INR 0) with 0.
      pose proof (lt_0_INR M some_cells).
      field.
      lra.
    + unfold c, r.
      nia.
    + rewrite start, finish.
      unfold corner in inside.
      cbn [INR].
      lra.
  - (* The other rows' neurons add nothing to entry i. *)
    intros row _ other.
    unfold stairs_of_a_row.
    rewrite dots_correction.
    apply Rle_antisym; apply (joined_within _ _ _ rising 0 0); try nia;
      intros q _; rewrite axis_other by auto; reals; lra.
Qed.

(** ** The second block *)

Let anchor q : token * token := nth q anchors (all_ones REALS, all_ones REALS).
Let p q := dot d (all_ones REALS) (fst (anchor q)).
Let phi := joined (length anchors) p (fun q => snd (anchor q)).

(** Since σ(x) - σ(-x) = x, the first 2d neurons cancel the residual
    connection. The output is φ(1 · x). *)
Lemma interpolation_acts x i : (i < d)%nat ->
  feed_forward d (interpolation_layer REALS d (all_ones REALS) anchors) x i =
  phi (dot d (all_ones REALS) x) i.
Proof.
  intros Hi.
  unfold interpolation_layer.
  rewrite feed_forward_correction, correction_beside, dots_correction.
  unfold correction.
  rewrite clip_layer_acts by exact Hi.
  reals.
  replace (clip 0 (x i + 0)) with 0 by (unfold clip; relus).
  replace (fun q => shadow REALS d _ _) with p
    by (extensionality q; now rewrite shadow_dot).
  change (joined _ _ _) with phi.
  ring.
Qed.

Lemma sums_rise q : (S q < length anchors)%nat -> p q < p (S q).
Proof.
  intros Hq.
  destruct (radix_anchors_sorted d L M Hd HL some_cells K y Hy)
    as (Hs & _ & _ & ascending).
  assert (step : p q + radix_separation REALS d L M <= p (S q)).
  { apply (in_order_nth _ _ _ q (S q) ascending).
    auto. }
  lra.
Qed.

Lemma wide_network_runs X j :
  forward d L (wide_network REALS d L M eta y) X j =
  feed_forward d (interpolation_layer REALS d (all_ones REALS) anchors)
    (attend d L [summing_head REALS L] (fun l =>
      feed_forward d (staircase_layer REALS d L M eta)
        (fun i => X l i + 2 * INR (L - 1 - l))) j).
Proof.
  unfold forward, wide_network.
  cbn [blocks encoding fold_left].
  unfold block.
  cbn [lone heads mlp].
  rewrite attend_idle.
  do 2 f_equal.
  extensionality l.
  now reals.
Qed.

(** At an id the output is that id's value. *)
Lemma wide_network_gives_the_table k X j i :
  in_cell d L M eta k X -> (j < L)%nat -> (i < d)%nat ->
  forward d L (wide_network REALS d L M eta y) X j i = y k j i.
Proof.
  intros cell Hj Hi.
  pose proof (cell_has_digits _ _ _ _ _ _ cell) as Hk.
  rewrite wide_network_runs, interpolation_acts by exact Hi.
  rewrite (dot_agree d _ _ (radix_id REALS d L M k j)).
  2: { apply summing_head_gives_ids; [exact Hj|].
       intros l Hl.
       now apply staircase_on_a_cell. }
  (* The cell is listed, with some number q. *)
  destruct (label_of_a_cell d L M Hd HL some_cells j k Hj Hk)
    as (k' & listed & same).
  assert (Hk' : digits d L M k') by (eapply label_digits; eassumption).
  assert (found : exists q, (q < length anchors)%nat /\
    anchor q = (radix_id REALS d L M k' j, y k' j)).
  { apply In_nth, in_map_iff.
    now exists (j, k'). }
  destruct found as (q & Hq & found).
  replace (dot d _ _) with (p q).
  - unfold phi.
    rewrite (joined_at _ _ _ sums_rise), found by exact Hq.
    symmetry.
    now apply Hy.
  - unfold p.
    rewrite found.
    symmetry.
    now apply dot_agree, radix_id_same_digits.
Qed.

(** Anywhere else it is a weighted average of the values. *)
Lemma wide_network_bounded :
  bounded_by d L K (forward d L (wide_network REALS d L M eta y)).
Proof.
  intros X j i _ Hi.
  rewrite wide_network_runs, interpolation_acts by exact Hi.
  apply (joined_within _ _ _ sums_rise).
  - rewrite radix_anchors_length.
    pose proof (Nat.pow_nonzero M (d * L)).
    nia.
  - intros q Hq.
    assert (listed : In (anchor q) anchors) by now apply nth_In.
    apply in_map_iff in listed as ([l k] & <- & listed).
    apply label_digits in listed as [Hl Hk]; try assumption.
    now apply (Hy k k).
Qed.

Lemma wide_network_shape :
  let g := wide_network REALS d L M eta y in
  map (fun B => width (mlp B)) (blocks g) = [2 * (d * L) * M; N + 2 * d]%nat /\
  one_active_head d g.
Proof.
  split.
  - cbn [wide_network blocks map lone mlp].
    f_equal; [|f_equal].
    + unfold staircase_layer.
      rewrite (side_by_side_width (2 * (L * M))).
      * rewrite map_length, seq_length.
        lia.
      * now intros F (row & <- & _)%in_map_iff.
    + change (d + d + length anchors = N + 2 * d)%nat.
      rewrite radix_anchors_length.
      lia.
  - eexists [_], _, [], _, O.
    repeat split.
    + repeat constructor.
      apply lone_is_idle.
    + exact Hd.
    + now apply summing_head_is_active.
Qed.
End Networks.

(** * The error *)

(** A grid that is fine enough for Lemma 3.3, and no finer than it must be:
    M is of order ε^(-1/α), so M^d₀ is of order ε^(-d₀/α). *)
Lemma a_grid_for_the_tolerance (n : nat) alpha K eps :
  (1 <= n)%nat -> 0 < alpha -> 0 < K -> 0 < eps <= 1 ->
  let d0 := INR n in
  let A := sqrt d0 * Rpower (sqrt (2 * d0) * K) (1 / alpha) in
  exists M eta, (2 <= M)%nat /\ 0 < eta < 1 /\
    INR M >= sqrt d0 * Rpower (sqrt (2 * d0) * K / eps) (1 / alpha) /\
    eta <= eps ^ 2 / (8 * d0 ^ 2 * K ^ 2) /\
    INR M ^ n <= (A + 2) ^ n * Rpower eps (- d0 / alpha).
Proof.
  intros Hn%lt_0_INR Halpha HK Heps d0 A.
  fold d0 in Hn.
  set (e := Rpower eps (- (1 / alpha))).
  assert (root : 0 < sqrt (2 * d0) * K).
  { apply Rmult_lt_0_compat; [apply sqrt_lt_R0|]; lra. }
  assert (needed : sqrt d0 * Rpower (sqrt (2 * d0) * K / eps) (1 / alpha) = A * e).
  { unfold A, e, Rpower.
    rewrite Rmult_assoc, <- exp_plus.
    do 2 f_equal.
    unfold Rdiv at 2.
    rewrite ln_mult, ln_Rinv; [ring | lra | exact root |].
    now apply Rinv_0_lt_compat. }
  assert (HA : 0 < A).
  { apply Rmult_lt_0_compat; [now apply sqrt_lt_R0 | apply exp_pos]. }
  assert (He : 1 <= e).
  { rewrite <- exp_0.
    apply exp_le.
    assert (log : ln eps <= 0).
    { rewrite <- ln_1.
      destruct Heps as [? [? | ->]]; [left|lra].
      now apply ln_increasing. }
    pose proof (Rinv_0_lt_compat alpha Halpha).
    nra. }
  (* Round A e up, and add one. *)
  destruct (archimed (A * e)) as [above close].
  assert (whole : (0 < up (A * e))%Z) by (apply lt_IZR; nra).
  set (M := S (Z.to_nat (up (A * e)))).
  assert (size : A * e <= INR M <= (A + 2) * e).
  { unfold M.
    rewrite S_INR, INR_IZR_INZ, Z2Nat.id by lia.
    lra. }
  set (allowed := eps ^ 2 / (8 * d0 ^ 2 * K ^ 2)).
  assert (positive : 0 < allowed).
  { apply Rdiv_lt_0_compat; [|apply Rmult_lt_0_compat]; nra. }
  exists M, (Rmin (1 / 2) allowed).
  rewrite needed.
  repeat split.
  - lia.
  - apply Rmin_pos; lra.
  - pose proof (Rmin_l (1 / 2) allowed).
    lra.
  - lra.
  - apply Rmin_r.
  - replace (Rpower eps (- d0 / alpha)) with (e ^ n).
    + rewrite <- Rpow_mult_distr.
      apply pow_incr.
      split; [apply pos_INR | lra].
    + rewrite <- Rpower_pow by lra.
      unfold e.
      rewrite Rpower_mult.
      f_equal.
      unfold d0.
      lra.
Qed.

(** Reading of H-4.3: O(ε^(−d₀/α)) is at most C ε^(−d₀/α), with the constant C
    written out, and for the two blocks W is 2N. An integral is below b if the
    integrand lies under finitely many boxes of total volume below b. Every
    network has tokens of d entries, which is all that the forward pass reads. *)

(** Twin of H-4.3. The two Transformers are named: [network_of_width] and
    [wide_network] build their weights. *)
Theorem depth_for_width (d L : nat) (alpha K : R) (f : sequence -> sequence) :
  (1 <= d)%nat -> (1 <= L)%nat ->
  0 < alpha <= 1 -> 0 < K -> holder d L alpha K f ->
  let d0 := INR (d * L) in
  let table M k := f (corner M k) in
  let folded M eta W := network_of_width REALS d L M eta K (table M) W in
  let wide M eta := wide_network REALS d L M eta (table M) in
  let D (g : Transformer R) := length (blocks g) in
  (forall M eta, (2 <= M)%nat -> 0 < eta < 1 ->
     let N := (L * M ^ (d * L))%nat in
     let g := radix_network REALS d L M eta K (table M) in
     let meets_the_bound g' :=
       integral_below d L (fun X => error d L (f X) (forward d L g' X))
         (d0 * K ^ 2 * Rpower (sqrt d0 / INR M) (2 * alpha)
          + 4 * d0 ^ 2 * K ^ 2 * eta) in
     (* 1. *)
     (forall W, (4 * d <= W)%nat ->
        let g' := folded M eta W in
        width_at_most W g' /\
        (forall X, forward d L g' X = forward d L g X) /\
        (D g' * W <= 17 * N + 4 * W)%nat /\
        one_active_head d g' /\ meets_the_bound g') /\
     (* 2. *)
     (let g' := wide M eta in
      map (fun B => width (mlp B)) (blocks g') =
        [2 * (d * L) * M; N + 2 * d]%nat /\
      (forall k X j i, in_cell d L M eta k X -> (j < L)%nat -> (i < d)%nat ->
         forward d L g' X j i = forward d L g X j i) /\
      bounded_by d L K (forward d L g') /\
      one_active_head d g' /\ meets_the_bound g')) /\
  (* So the error is below ε with DW ≤ C ε^(-d0/α), *)
  let A := sqrt d0 * Rpower (sqrt (2 * d0) * K) (1 / alpha) in
  let C := 33 * INR L * (A + 2) ^ (d * L) in
  forall eps, 0 < eps <= 1 ->
  exists M eta, (2 <= M)%nat /\ 0 < eta < 1 /\
    let N := (L * M ^ (d * L))%nat in
    let succeeds g' W :=
      width_at_most W g' /\ L2_below d L f (forward d L g') eps /\
      INR (D g' * W) <= C * Rpower eps (- d0 / alpha) in
    (* at any width from 4d to 4N, *)
    (forall W, (4 * d <= W <= 4 * N)%nat -> succeeds (folded M eta W) W) /\
    (* and also with D = 2. *)
    D (wide M eta) = 2%nat /\ succeeds (wide M eta) (2 * N)%nat.
Proof.
  intros Hd HL Halpha HK Hf d0 table folded wide D.
  assert (proper : forall M, (2 <= M)%nat -> proper_table d L M K (table M)).
  { intros M HM.
    apply holder_gives_a_table with alpha; auto; lia. }
  (* Every one of these networks equals f(G) on the cell of G and stays within
     K, which is all that Lemma 3.3 asks. *)
  set (tabulates M eta g :=
    gives_the_table d L M eta f (forward d L g) /\ bounded_by d L K (forward d L g)).
  assert (deep_does : forall M eta, (2 <= M)%nat -> 0 < eta < 1 ->
    tabulates M eta (radix_network REALS d L M eta K (table M))).
  { intros M eta HM Heta.
    split; [|apply radix_network_bounded; lra].
    intros k X j i.
    apply radix_network_gives_the_table; auto; lia. }
  assert (folded_does : forall M eta W, (2 <= M)%nat -> 0 < eta < 1 ->
    (4 * d <= W)%nat -> tabulates M eta (folded M eta W)).
  { intros M eta W HM Heta HW.
    unfold tabulates, folded.
    destruct (folded_network d L M eta K (table M)) with W as (_ & -> & _); auto.
    now apply deep_does. }
  assert (wide_does : forall M eta, (2 <= M)%nat -> 0 < eta < 1 ->
    tabulates M eta (wide M eta)).
  { intros M eta HM Heta.
    split; [|apply wide_network_bounded; auto].
    intros k X j i.
    apply wide_network_gives_the_table with K; auto. }
  split.
  - intros M eta HM Heta N g meets_the_bound.
    assert (bound : forall g', tabulates M eta g' -> meets_the_bound g').
    { intros g' [on_cells bounded].
      apply (error_of_a_table d L M eta) with alpha K; try easy; try lia.
      apply Rplus_lt_compat_r, cell_below_step; try easy; lia. }
    split.
    + (* Part 1. *)
      intros W HW g'.
      destruct (folded_network d L M eta K (table M)) with W
        as (narrow & same & few & head); auto.
      repeat (split; [assumption || (intros X; exact (equal_f same X))|]).
      now apply bound, folded_does.
    + (* Part 2. *)
      intros g'.
      destruct (wide_does M eta HM Heta) as [on_cells bounded].
      destruct (wide_network_shape d L M eta (table M)) as [widths head]; auto.
      assert (small_error : meets_the_bound g') by now apply bound, wide_does.
      split; [exact widths | split; [|auto]].
      intros k X j i cell Hj Hi.
      unfold g', g.
      rewrite (on_cells k) by assumption.
      symmetry.
      now apply deep_does.
  - (* The rate. Choose the grid. *)
    intros A C eps Heps.
    destruct (a_grid_for_the_tolerance (d * L) alpha K eps)
      as (M & eta & HM & Heta & fine & narrow_gaps & few_cells); try easy; [nia|].
    exists M, eta.
    split; [exact HM | split; [exact Heta|]].
    intros N succeeds.
    assert (enough : forall g' W, tabulates M eta g' -> width_at_most W g' ->
      (D g' * W <= 33 * N)%nat -> succeeds g' W).
    { intros g' W [on_cells bounded] fits small%le_INR.
      split; [exact fits | split].
      - apply (table_lemma d L M eta alpha K); try easy; try lia.
        intros X j i _.
        apply bounded.
      - apply (Rle_trans _ _ _ small).
        unfold N, C.
        rewrite 2 mult_INR, pow_INR, (INR_IZR_INZ 33), !Rmult_assoc.
        apply Rmult_le_compat_l; [simpl; lra|].
        apply Rmult_le_compat_l; [apply pos_INR | exact few_cells]. }
    split; [|split; [reflexivity|]].
    + (* In part 1, W ≤ 4N gives DW ≤ 33N. *)
      intros W [HW at_most].
      destruct (folded_network d L M eta K (table M)) with W
        as (fits & _ & few & _); auto.
      apply enough; auto.
      unfold D, folded, N in *.
      lia.
    + (* In part 2, both layers have at most 2N neurons. *)
      apply enough; [auto | | change (D _) with 2%nat; lia].
      destruct (wide_network_shape d L M eta (table M)) as [widths _]; auto.
      intros B listed%(in_map (fun B => width (mlp B))).
      unfold wide in listed.
      rewrite widths in listed.
      pose proof (ramps_at_most_ids d L M HL HM) as few.
      fold N in few, listed.
      assert (half : (d * 2 <= d * L * M)%nat) by (apply Nat.mul_le_mono; nia).
      destruct listed as [<- | [<- | []]]; lia.
Qed.

(** Example for H-4.3. The target exchanges two tokens, and the input
    (1/10, 6/10) has the digits 0 and 1. At width 8 there are at most 21 blocks,
    and both networks give the table. Some grid brings two blocks within 1/2. *)
Example the_running_example_at_two_widths :
  let X : sequence := fun j _ => 1 / 10 + INR j / 2 in
  let table M k := exchange (corner M k) in
  let deep := radix_network REALS 1 2 2 (1/4) 1 (table 2%nat) in
  let folded := network_of_width REALS 1 2 2 (1/4) 1 (table 2%nat) 8 in
  let wide M eta := wide_network REALS 1 2 M eta (table M) in
  (length (blocks folded) * 8 <= 17 * 8 + 4 * 8)%nat /\
  forward 1 2 folded X = forward 1 2 deep X /\
  forward 1 2 (wide 2%nat (1/4)) X O O = forward 1 2 deep X O O /\
  exists M eta W,
    L2_below 1 2 exchange (forward 1 2 (wide M eta)) (1/2) /\
    L2_below 1 2 exchange
      (forward 1 2 (network_of_width REALS 1 2 M eta 1 (table M) W)) (1/2).
Proof.
  intros X table deep folded wide.
  destruct (depth_for_width 1 2 1 1 exchange) as [parts rate];
    [lia | lia | lra | lra | exact exchange_is_holder |].
  destruct (parts 2%nat (1/4)) as [part1 (_ & on_cells & _)]; [lia | lra |].
  destruct (part1 8%nat) as (_ & same & few & _); [lia|].
  split; [exact few | split; [apply same | split]].
  - apply (on_cells (fun j _ => j)); try lia.
    intros j i Hj Hi.
    split; [exact Hj|].
    unfold corner, X.
    cbn [INR].
    lra.
  - destruct (rate (1/2)) as (M & eta & HM & _ & any_width & _ & two_blocks); [lra|].
    exists M, eta, 4%nat.
    split; [apply two_blocks | apply any_width].
    pose proof (Nat.pow_nonzero M (1 * 2)).
    lia.
Qed.
